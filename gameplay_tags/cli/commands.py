"""The commands. Exit codes: 0 for success, 1 for findings or bad input, 2 for wrong usage."""

import gc
import glob
import importlib.util
import inspect
import io
import sys
from pathlib import Path
from typing import Literal

import click

from gameplay_tags import TagCountContainer, TagFlags, __version__, authoring
from gameplay_tags.authoring import Project, project_root
from gameplay_tags.cli.output import as_json, findings_as_json, progress, report, say, tree, verdict
from gameplay_tags.errors import GameplayTagError, place

_BUILD = "pure Python" if inspect.isfunction(TagCountContainer.add) else "compiled"
# Whether a file can be read is for the readers to say, with exit code 1.
_PATH = click.Path(path_type=Path, readable=False)
_output = click.option("--output", "-o", type=_PATH, help="Instead of the project's setting.")
_into = click.option("--file", type=_PATH, help="The JSON file to write to, in a tag folder.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message=f"%(version)s ({_BUILD})")
def app() -> None:
    """Author, check and ship a game's tags. Run it from any folder inside the project."""


@app.command()
def init() -> None:
    """Start a project in this folder."""
    report(authoring.init_project())


@app.command("list")
@click.argument("text", metavar="[FILTER]", default="")
@click.option("--json", is_flag=True, help="Print tags and redirects as JSON.")
def list_tags(text: str, json: bool) -> None:
    """Show the tags as a tree, with descriptions and sources.

    FILTER is text in a name or a description.
    """
    snapshot = Project.find().load().snapshot
    tags = authoring.search_tags(snapshot, text)
    shown = {tag.name for tag in tags}
    redirects = {
        old: new for old, new in sorted(snapshot.redirects.items()) if not text or new in shown
    }
    if json:
        say(as_json(snapshot, tags, redirects))
    else:
        say(*tree(snapshot, tags) or ["No tags match." if text else "There are no tags yet."])
        say(*(f"{old} -> {new}" for old, new in redirects.items()))


@app.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--description", "-d", default="", help="What they mean.")
@click.option("--hidden", is_flag=True, help="Hide them in editors.")
@_into
def add(names: tuple[str, ...], description: str, hidden: bool, file: Path | None) -> None:
    """Define tags, such as State.CrowdControl.Stunned."""
    report(authoring.add_tags(Project.find(), names, description, TagFlags(hidden), file))


@app.command()
@click.argument("name")
@click.argument("text")
def describe(name: str, text: str) -> None:
    """Set a tag's description."""
    report(authoring.describe_tag(Project.find(), name, text))


@app.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="Remove its subtree too, even if it is used.")
def remove(name: str, force: bool) -> None:
    """Remove a tag that has no children and no uses."""
    report(authoring.remove_tag(Project.find(), name, force=force, progress=progress))


@app.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=_PATH)
@_into
def import_files(files: tuple[Path, ...], file: Path | None) -> None:
    """Copy in tags from Unreal, Unity or a spreadsheet.

    It reads ini, C++, CSV, TSV, xlsx, JSON and baked files.
    """
    found: list[Path] = []
    for path in files:  # Windows shells leave patterns to the program.
        found += [path] if path.exists() else [*map(Path, sorted(glob.glob(str(path))))] or [path]
    report(authoring.import_files(Project.find(), found, file))


@app.command()
@click.argument("old")
@click.argument("new")
@click.option("--merge", is_flag=True, help="Fold OLD into NEW, which exists.")
@click.option("--also", metavar="FILE[:LINE]", multiple=True, help="Rewrite its doubtful matches.")
@click.option("--all", "rewrite_all", is_flag=True, help="Rewrite every doubtful match.")
@click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
def rename(
    old: str, new: str, merge: bool, also: tuple[str, ...], rewrite_all: bool, dry_run: bool
) -> None:
    """Move a subtree, leave redirects, and update the uses.

    Text that only may be the tag is listed. To rewrite it, repeat the command with --also or --all.
    """
    workspace = authoring.rename_tag(
        Project.find(),
        old,
        new,
        merge=merge,
        also=also,
        rewrite_all=rewrite_all,
        dry_run=dry_run,
        progress=progress,
    )
    if dry_run:
        say(workspace.diff().expandtabs(4), *workspace.notes)
    else:
        report(workspace)


@app.command()
@click.argument("name")
def refs(name: str) -> None:
    """Find the uses of a tag and the tags below it."""
    found = authoring.find_uses(Project.find(), name, progress)
    lines = dict.fromkeys(f"{place(use.source, use.line)}: {use.name}" for use in found.uses)
    say(*lines or ["No uses were found."])
    say(*found.unscanned, error=True)
    sys.exit(1 if found.unscanned else 0)


@app.command()
@click.option("--unused", is_flag=True, help="Report unused tags too.")
@click.option("--json", is_flag=True, help="Print the problems as JSON.")
def check(unused: bool, json: bool) -> None:
    """Validate the tags, the rule files and every use of a tag, for CI."""
    findings = authoring.check_project(Project.find(), unused=unused, progress=progress)
    findings = list(dict.fromkeys(findings))
    if json:
        say(findings_as_json(findings))
    else:
        count = len(findings)
        say(*findings, "1 problem." if count == 1 else f"{count or 'No'} problems.")
    sys.exit(1 if findings else 0)


@app.command()
@click.option("--ours", is_flag=True, help="Our side wins a true conflict.")
@click.option("--theirs", is_flag=True, help="Their side wins a true conflict.")
def resolve(ours: bool, theirs: bool) -> None:
    """Settle a git merge of the tags, the redirects, the constants and the bake."""
    if ours and theirs:
        raise click.UsageError("Choose --ours or --theirs, not both.")
    prefer: Literal["ours", "theirs"] | None = "ours" if ours else "theirs" if theirs else None
    report(authoring.resolve_merge(Project.find(), prefer=prefer, progress=progress))


@app.command()
@_output
def codegen(output: Path | None) -> None:
    """Write a module of typed constants."""
    report(authoring.generate_constants(Project.find(), output))


@app.command()
@_output
def schema(output: Path | None) -> None:
    """Write the JSON Schema with which editors complete rule files."""
    report(authoring.generate_schema(Project.find(), output))


@app.command()
@_output
def bake(output: Path | None) -> None:
    """Write the baked tags, and the redirect file beside them."""
    report(authoring.bake_project(Project.find(), output))


@app.command()
@click.argument("old", type=_PATH)
@click.argument("new", type=_PATH, default=".")
def diff(old: Path, new: Path) -> None:
    """Say whether old saves and peers still work.

    OLD and NEW are baked files or project folders. NEW is this project by default. It exits with 1
    if old saves would break.
    """
    change = authoring.compare(authoring.load_version(old), authoring.load_version(new))
    say(*verdict(change))
    sys.exit(0 if change.old_saves_load else 1)


@app.command()
def recover() -> None:
    """Undo an edit, or clean up after a build, that was interrupted."""
    say(*authoring.recover(project_root(".")) or ["There was nothing to recover."])


@app.command()
def edit() -> None:
    """Open the tag editor in a window of its own."""
    import runpy

    # By name, because this package never imports the engine.
    runpy.run_module("panda_integration.editor", run_name="__main__")


@app.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors pass it.
def lsp() -> None:
    """Serve a code editor, as a language server on standard input and output."""
    if importlib.util.find_spec("pygls") is None:
        raise GameplayTagError(
            'The language server needs the "lsp" extra. In a clone of gameplay-tags, run: '
            'pip install ".[lsp]". Or add its one library: pip install "pygls>=3,<4"'
        )
    importlib.import_module("gameplay_tags.authoring.lsp").serve(__version__)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe's code page lacks most scripts.
            stream.reconfigure(errors="backslashreplace")
    # Syntax trees are many objects with no cycles, which the collector would walk again and again.
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        # On Windows, Click would otherwise expand ~, %NAME% and * in descriptions.
        app(prog_name="gameplay-tags", windows_expand_args=False)
    except (GameplayTagError, OSError) as error:
        say(error, error=True)
        sys.exit(1)
    finally:
        gc.set_threshold(*thresholds)
