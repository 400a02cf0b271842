"""The commands. Exit codes: 0 for success, 1 for findings or bad input, 2 for wrong usage."""

import glob
import io
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .. import TagFlags, __version__, authoring
from ..authoring import Project
from ..authoring.project import project_root
from ..errors import GameplayTagError, place
from .output import as_json, progress, report, say, tree, verdict

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Name = Annotated[str, Argument(metavar="NAME", help="A tag, such as State.CrowdControl.Stunned.")]
Output = Annotated[Path | None, Option("--output", "-o", help="Instead of the project's setting.")]
Into = Annotated[Path | None, Option("--file", help="The JSON file to write to, in a tag folder.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        say(__version__)
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Author, check and ship a game's tags. Run it from any folder inside the project."""


@app.command()
def init() -> None:
    """Start a project in this folder."""
    report(authoring.init_project())


@app.command("list")
def list_tags(
    text: Annotated[str, Argument(metavar="[FILTER]", help="Text in a name or description.")] = "",
    json: Annotated[bool, Option("--json", help="Print tags and redirects as JSON.")] = False,
) -> None:
    """Show the tags as a tree, with descriptions and sources."""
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
def add(
    name: Name,
    description: Annotated[str, Option("--description", "-d", help="What it means.")] = "",
    hidden: Annotated[bool, Option("--hidden", help="Hide it in editors.")] = False,
    file: Into = None,
) -> None:
    """Define a tag."""
    report(authoring.add_tag(Project.find(), name, description, TagFlags(hidden), file))


@app.command()
def describe(name: Name, description: Annotated[str, Argument(metavar="TEXT")]) -> None:
    """Set a tag's description."""
    report(authoring.describe_tag(Project.find(), name, description))


@app.command()
def remove(
    name: Name,
    force: Annotated[bool, Option("--force", help="Remove its subtree too, even if used.")] = False,
) -> None:
    """Remove a tag that has no children and no uses."""
    report(authoring.remove_tag(Project.find(), name, force=force, progress=progress))


@app.command("import")
def import_files(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="ini, CSV, TSV, xlsx or JSON.")],
    file: Into = None,
) -> None:
    """Copy tags from Unreal, Unity or a spreadsheet into the project."""
    # Windows shells leave patterns to the program.
    found = [
        [path] if path.exists() else sorted(map(Path, glob.glob(str(path)))) or [path]
        for path in files
    ]
    report(authoring.import_files(Project.find(), chain.from_iterable(found), file))


@app.command()
def rename(
    old: Annotated[str, Argument(metavar="OLD")],
    new: Annotated[str, Argument(metavar="NEW")],
    dry_run: Annotated[bool, Option("--dry-run", help="Show the diff; change nothing.")] = False,
) -> None:
    """Move a tag and its subtree, leave redirects, and update the uses."""
    workspace = authoring.rename_tag(Project.find(), old, new, dry_run=dry_run, progress=progress)
    if dry_run:
        say(workspace.diff().expandtabs(4), *workspace.notes)
    else:
        report(workspace)


@app.command()
def refs(name: Name) -> None:
    """Find the uses of a tag and the tags below it."""
    found = authoring.find_uses(Project.find(), name, progress)
    lines = dict.fromkeys(f"{place(use.source, use.line)}: {use.name}" for use in found.uses)
    say(*lines or ["No uses were found."])
    say(*found.unscanned, error=True)
    raise typer.Exit(bool(found.unscanned))


@app.command()
def check(
    unused: Annotated[bool, Option("--unused", help="Report unused tags too.")] = False,
) -> None:
    """Validate the tags and every use of them. For CI."""
    findings = authoring.check_project(Project.find(), unused=unused, progress=progress)
    lines = dict.fromkeys(map(str, findings))
    say(*lines, f"{len(lines)} problem{'s' * (len(lines) > 1)}." if lines else "No problems.")
    raise typer.Exit(1 if lines else 0)


@app.command()
def codegen(output: Output = None) -> None:
    """Write a module of typed constants."""
    report(authoring.generate_constants(Project.find(), output))


@app.command()
def bake(output: Output = None) -> None:
    """Write the baked tags, and the redirect file beside them."""
    report(authoring.bake_project(Project.find(), output))


@app.command()
def diff(
    old: Annotated[Path, Argument(metavar="OLD", help="A baked file, or a project's folder.")],
    new: Annotated[
        Path, Argument(metavar="[NEW]", help="Likewise. By default, this project.")
    ] = Path(),
) -> None:
    """Compare two versions. Exits with 1 if old saves would break."""
    change = authoring.compare(authoring.load_version(old), authoring.load_version(new))
    say(*verdict(change))
    raise typer.Exit(0 if change.old_saves_load else 1)


@app.command()
def recover() -> None:
    """Clean up after a build that was interrupted."""
    removed = authoring.recover(project_root("."))
    say(*[f"Removed {name}" for name in removed] or ["There was nothing to recover."])


@app.command()
def edit() -> None:
    """Open the tag editor in a window of its own."""
    import runpy

    Project.find().load()
    # By name, because this package never imports the engine.
    runpy.run_module("panda_integration.editor", run_name="__main__")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe's code page lacks most scripts.
            stream.reconfigure(errors="backslashreplace")
    try:
        # On Windows, Typer would otherwise expand ~, %NAME% and * in descriptions.
        app(prog_name="gameplay-tags", windows_expand_args=False)
    except (GameplayTagError, OSError) as error:
        say(error, error=True)
        sys.exit(1)
