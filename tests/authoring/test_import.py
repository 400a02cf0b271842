import io
import json
import zipfile

import openpyxl
import pytest

import gameplay_tags as gt
from gameplay_tags import authoring
from tests.vocabulary import ROOT

REAL_FILES = ROOT.parent / "shared" / "real_files"
EXPECTED = {"State.Dead": "No health, at all", "Team.Énemy": ""}
CSV = 'Tag,DevComment\nState.Dead,"No health, at all"\nTeam.Énemy,\n'
INI = """\
[/Script/GameplayTags.GameplayTagsSettings]
+CategoryRemapping=(BaseCategory="X",RemapCategories=("Not.A.Tag","Nor.This"))
;+GameplayTagList=(Tag="Commented.Out")
// +GameplayTagList=(Tag="Commented.Too")
+GameplayTagList=(Tag="State.Dead", DevComment="No health, at all")
RestrictedGameplayTagList=(bAllowNonRestrictedChildren=True,Tag="Team.Énemy")
+GameplayTagList=(Tag="state.dead",DevComment="")
+GameplayTagList=(Tag="",DevComment="")
+GameplayTagList=(Tag="Taken.Out")
-GameplayTagList=(Tag="Taken.Out")
"""
CPP = """\
#define OUR_TAG(Name) \\
    UE_DEFINE_GAMEPLAY_TAG(Name, "In.A.Macro")
// UE_DEFINE_GAMEPLAY_TAG(A, "Commented.Out");
/* UE_DEFINE_GAMEPLAY_TAG(B, "Commented.Too"); */
const char Quote = '"', *Url = "http://example.com";
UE_DEFINE_GAMEPLAY_TAG_COMMENT(Tags::Dead, TEXT("State.Dead"),  // "Not this"
    "No health, " "at all");
UE_DEFINE_GAMEPLAY_TAG_STATIC (Enemy, "Team.Énemy")
Manager.AddNativeGameplayTag(FName(TEXT("State.Dead")), FString(TEXT("No health, at all")));
"""


def workbook(*rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in (["Name", "Role"], ["Author", "Design"]):
        book.active.append(row)
    sheet = book.create_sheet("Tags")
    for row in rows:
        sheet.append(row)
    book.save(data)
    return data.getvalue()


FILES = {
    "clean.csv": CSV.encode(),
    "windows.CSV": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text.txt": CSV.replace(',"', '\t"')
    .replace("g,", "g\t")
    .replace("y,", "y\t")
    .encode("utf-16"),
    "european.csv": "sep=;\nOur tags;\n;\n TAG ;dev comment\n"
    "State.Dead ;No health, at all\n\n// old\nTeam.Énemy\n",
    "row names.csv": '---,Tag,DevComment\nA,State.Dead,"No health, at all"\n'
    "B,Team.Énemy,\nC,State.Dead,\n",
    "unity.tsv": "id\tname\tcomment\tflags\tenabled\n1\tState.Dead\tNo health, at all\tNone\tTRUE\n"
    "2\tTeam.Énemy\t\tHideInEditor\t1\n3\tOff.Tag\t\tNone\tfalse\n",
    "unreal.ini": INI.encode(),
    "utf16.ini": INI.replace("\n", "\r\n").encode("utf-16"),
    "export.json": json.dumps(
        [{"Name": "x", "Tag": n, "DevComment": d} for n, d in EXPECTED.items()]
    ),
    "old unity.json": json.dumps({name: {"Comment": text} for name, text in EXPECTED.items()}),
    "desc.json": json.dumps([{"id": 1, "Name": n, "Desc": d} for n, d in EXPECTED.items()]),
    "cells.csv": '---,Tag,Desc\nA,"(TagName=""State.Dead"")","No health, at all"\n'
    'B,"(GameplayTags=((TagName=""Team..Énemy."")),ParentTags=)",\nC,(TagName=None),\n',
    "Tags.cpp": CPP.encode(),
    "windows.h": CPP.replace("\n", "\r\n").encode("utf-16"),
    "sheet.xlsx": workbook(
        ["Our tags"], [], [None, "Tag", "Comment"], *([None, *r] for r in EXPECTED.items())
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_imports_like_a_clean_one(game, name):
    game("import", game.write(f"../{name}", FILES[name]))
    assert game.defined() == EXPECTED
    assert "Nothing needed to change" in game("import", f"../{name}")


@pytest.mark.parametrize("name", FILES)
def test_a_live_source_gives_the_same_tags_and_is_read_only(game, name):
    game.write(name, FILES[name])
    game.write("pyproject.toml", f'[tool.gameplay-tags]\nsources = ["{name}"]')
    assert game.defined() == EXPECTED
    assert f"defined at {name}" in game("remove", "State.Dead", "--force", status=1)


@pytest.mark.skipif(not REAL_FILES.exists(), reason="the public projects' files are not here")
def test_real_files_give_their_expected_counts(game):
    for name, expected in json.loads((REAL_FILES / "expected.json").read_text()).items():
        game.define()
        game.write("tags/redirects.toml", "")
        game("import", REAL_FILES / name, status=0 if any(expected.values()) else 1)
        listing = game.listing()
        counts = len(game.defined()), len(listing["tags"]), len(listing["redirects"])
        assert counts == (expected["defined"], expected["with_parents"], expected["redirects"]), (
            name
        )


def test_unreal_names_are_repaired_and_every_change_is_reported(game):
    game("add", "Weapon")
    path = game.write(
        "../a.ini",
        r"""
        +GameplayTagList=(Tag="weapon.Two-hand",DevComment="\"Big\", (it\'s); a=b")
        +GameplayTagList=(Tag="技能. 主动")
        +GameplayTagRedirects=(OldTagName="Weapon",NewTagName="Arms")
        +GameplayTagRedirects=(OldTagName="Sword",NewTagName="Weapon.Two-hand")
        +GameplayTagTableList=/Game/Tags.Tags
        """,
    )
    output = game("import", path)
    assert game.defined() == {
        "Weapon": "",
        "Weapon.Two_hand": '"Big", (it\'s); a=b',
        "技能.主动": "",
    }
    assert game.listing()["redirects"] == {"Sword": "Weapon.Two_hand"}
    for note in (':2: Changed "weapon.Two-hand"', ":3: Changed", ":4: Dropped", "Export the table"):
        assert note in output


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "Tag\nA.Two-hand\nA.Two_hand\n",
            'a.csv:3: "A.Two_hand" and "A.Two-hand" would both',
        ),
        ("a.csv", "Tag,DevComment\nA,One, two\n", "a.csv:2: The row has more cells"),
        ("a.csv", "Tag,DevComment,,\nA,One, two,\n", "a.csv:2: The row has more cells"),
        ("a.csv", 'Tag,DevComment\nA,"Open\nB,\n', "a.csv:2: Cannot read this row"),
        ("a.csv", "State.Dead,No header\n", "a.csv:1: Found no header"),
        ("a.csv", "name,enabled\nA,maybe\n", 'a.csv:2: "maybe" does not say'),
        ("a.csv", "name,flags\nA,Secret\n", 'a.csv:2: Unknown flags "Secret"'),
        ("a.csv", "name\nA\n\nB C\n", 'a.csv:4: "B C" has a space'),
        ("a.csv", CSV.encode("cp1252"), "a.csv:3: The byte 0xC9 is not valid UTF-8"),
        (
            "a.ini",
            '\n+GameplayTagList=(Tag="A",DevComment="Open)\n',
            "a.ini:2: Cannot read this line",
        ),
        ("a.json", '{"A": {"Description": ""}}', 'a.json:1: Expected "tags"'),
        ("a.xlsx", b"PK not a workbook", "a.xlsx: Cannot read the workbook"),
        (
            "a.xlsx",
            workbook(["Tag"], [1.1]),
            "a.xlsx[Tags]:2: The tag name 1.1 is stored as a float",
        ),
        ("a.xlsx", workbook(["Tag"], ['="A"&"B"']), "a.xlsx:2: The formula in Tags!A2"),
        ("a.csv", "Tag" + ",x" * 16_384, "limit is 16,384 columns"),
        (
            "a.csv",
            "Tag\n" + "".join(f"T{n}{'.a' * 31}\n" for n in range(3000)),
            "a.csv:2049: There are more",
        ),
        ("a.toml", "a." * 100 + 'a = "b"', "a.toml:1: Expected"),
        ("a.doc", "", "a.doc: This kind of file is not read"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_line_and_nothing_is_imported(game, name, content, message):
    files = game.write("../good.csv", CSV), game.write(f"../{name}", content)
    before = game.files()
    assert message in game("import", *files, status=1)
    assert game.files() == before


@pytest.mark.parametrize("name", FILES)
def test_an_import_from_inside_the_project_leaves_it_clean(game, name):
    game("add", "state.Alive" if name.endswith(".ini") else "Other")
    game("codegen")
    game("bake")
    game("import", game.write(name, FILES[name]))
    assert game("check") == "No problems.\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("../a.csv", "name\nstate.Alive\n", "a.csv:2: "),
        ("a.csv", "Tag,Icon\nstate.alive,x\nSTATE.Alive,y\n", 'list it under "exclude"'),
    ],
)
def test_an_import_that_would_fail_check_is_refused(game, name, content, message):
    game.define("State.Dead")
    game.write(name, content)
    before = game.files()
    assert message in game("import", name, status=1)
    assert game.files() == before


def test_bad_redirects_are_followed_as_unreal_does_and_reported(game):
    pairs = "X>Y Y>Z Twice>Z Twice>Back Loop>Round Round>Loop Stale>Gone Back>Forth Forth>Back"
    lines = [f'+GameplayTagList=(Tag="{name}")' for name in ("Y.Child", "Z", "Back")]
    for old, new in (pair.split(">") for pair in pairs.split()):
        lines.append(f'+GameplayTagRedirects=(OldTagName="{old}",NewTagName="{new}")')
    output = game("import", game.write("a.ini", "\n".join(lines)))
    assert game.listing()["redirects"] == {"X": "Z", "Twice": "Z", "Forth": "Back"}
    dropped = [line.split('"')[1] for line in output.splitlines() if "Dropped" in line]
    assert sorted(dropped) == ["Back", "Loop", "Round", "Stale", "Twice", "Y"]
    game("check")


@pytest.mark.parametrize(
    ("name", "content", "notes"),
    [
        ("a.json", '[{"Tag": "A", "Icon": {"x": 1}}]', ['column "Icon" is not read']),
        ("a.csv", "Name,Tag,Comment,Desc\nx,A,y,z", ['"Name" is not read', '"Desc" is not read']),
        ("a.csv", "name,enabled\nA,1\nB,0", ['a.csv:3: Skipped "B"']),
        ("a.ini", INI, ['a.ini:9: Skipped "Taken.Out"']),
        ("a.ini", '+RestrictedConfigFiles=(RestrictedConfigName="B.ini")', ['in "B.ini"']),
        ("a.cpp", "\nUE_DEFINE_GAMEPLAY_TAG(A, NAME);", ["a.cpp:2: Skipped a tag"]),
        ("a.cpp", 'UE_DEFINE_GAMEPLAY_TAG(A, "A." REST);', ["a.cpp:1: Skipped a tag"]),
        ("a.cpp", 'AddNativeGameplayTag(FName(TEXT("A.") + Rest));', ["a.cpp:1: Skipped a tag"]),
        ("a.cpp", 'UE_DEFINE_GAMEPLAY_TAG_COMMENT(A, "A", ABOUT);', ["comment is not written"]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_whatever_an_import_passes_over_is_reported(game, name, content, notes):
    output = game("import", game.write(f"../{name}", content), game.write("../b.csv", "Tag\nOne"))
    assert [note for note in notes if note not in output] == []


def test_a_workbook_that_unpacks_to_far_more_than_its_size_is_refused(game):
    data = io.BytesIO(workbook(["Tag"], ["A"]))
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(65 * 2**20))
    assert "limit of 64 MiB" in game("import", game.write("../a.xlsx", data.getvalue()), status=1)


def test_adapters_turn_any_rows_into_definitions_and_references(empty):
    rows = iter(
        [("A.B", "Shown", 0, True), ("A.C", None, "HideInEditor", 1), ("Off", "", 0, False)]
    )
    empty.add_catalog(
        authoring.table_catalog("items", rows, name=0, description=1, flags=2, enabled=3)
    )
    empty.reload()
    assert [(t.name, t.description, t.flags) for t in gt.request("A").children] == [
        ("A.B", "Shown", 0),
        ("A.C", "", 1),
    ]
    spells = [{"needs": "A.B, A.C", "bans": []}, {"needs": None, "bans": ["Off"]}]
    (problem,) = authoring.check_references(
        authoring.table_references("spells", spells, "needs", "bans")
    )
    assert str(problem) == 'spells:2: Unknown gameplay tag "Off".'


def test_an_import_that_makes_other_text_a_mistake_is_refused_with_the_way_forward(game):
    game.write("d.json", '{"sprite": "Weapon.Idle"}')
    game.write("../a.ini", '+GameplayTagList=(Tag="Weapon.Sword")')
    game("check")
    before = game.files()
    output = game("import", "../a.ini", status=1)
    assert 'd.json:1: Unknown gameplay tag "Weapon.Idle"' in output
    assert game.files() == before
    game.write("pyproject.toml", '[tool.gameplay-tags]\nexclude = ["d.json"]')
    game("import", "../a.ini")
    game("check")


def test_an_imported_redirect_rewrites_sure_uses_or_is_refused(game):
    game.write("../a.ini", '+GameplayTagList=(Tag="B.Y")')
    game.write("../b.toml", '"B.Old" = "B.Y"')
    game.write("a.py", 'tags = ["B.Old"]\nlabel = "B.Old"')
    game.write("b.json", '{"tags": "B.Old",}')
    game("check")
    assert "b.json:1" in game("import", "../a.ini", "../b.toml", status=1)
    game.write("b.json", "{}")
    assert "Wrote a.py" in game("import", "../a.ini", "../b.toml")
    assert game.read("a.py") == 'tags = ["B.Y"]\nlabel = "B.Old"'
    game("check")


def test_a_problem_from_before_does_not_stop_an_import_and_is_mentioned(game):
    game.write("a.py", 'import gameplay_tags as gt\ngt.request("A.X")\ngt.request("A.Y")')
    assert "from before" in game("import", game.write("../a.csv", "Tag\nA.X"))
    assert "from before" not in game("import", game.write("../a.csv", "Tag\nA.Y"))


def test_cpp_in_any_form_is_read_or_reported(game):
    code = """\
        #include "Tags.h"
        UE_DEFINE_GAMEPLAY_TAG(A, "Cpp.A");
        AddTag(X, "InputTag.Move", "Walks");
        FNativeGameplayTag Our::J(UE_PLUGIN_NAME, UE_MODULE_NAME, "Cpp.J", TEXT("Jumps"), Token);
        Register(K, "Cpp.K"); OUR_TAG(L, "Lone"); RequestGameplayTag("Cpp.A"); Log("Done");
        #if 0 // Gone
        #ifdef X
        UE_DEFINE_GAMEPLAY_TAG(B, "Off.B");
        #else
        #endif
        UE_DEFINE_GAMEPLAY_TAG(C, "Off.C");
        #elif (1)
        UE_DEFINE_GAMEPLAY_TAG(D, "Cpp.D");
        #else
        UE_DEFINE_GAMEPLAY_TAG(E, "Off.E");
        #endif
        #if WITH_EDITOR
        UE_DEFINE_GAMEPLAY_TAG(F, "Cpp.F");
        #endif
        #define MAKE(Name) UE_DEFINE_GAMEPLAY_TAG(Name, #Name)
        """
    output = game("import", game.write("../a.cpp", code))
    assert game.defined() == {
        **dict.fromkeys(["Cpp.A", "Cpp.D", "Cpp.F"], ""),
        "Cpp.J": "Jumps",
        "InputTag.Move": "Walks",
    }
    skipped = [int(line.split(":")[-2]) for line in output.splitlines() if "Skipped" in line]
    assert sorted(skipped) == [5, 5, 8, 11, 15, 20]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Tag\nA\nNone"),
        ("a.json", '[{"Tag": "A"},\n{"Tag": {"TagName": "None"}}]'),
        ("a.ini", '+GameplayTagList=(Tag="A")\n+GameplayTagList=(Tag="none")'),
        (
            "a.ini",
            '+GameplayTagList=(Tag="A")\nGameplayTagRedirects=(OldTagName=None,NewTagName=A)',
        ),
    ],
)
def test_unreals_empty_tag_is_skipped_and_reported(game, name, content):
    assert "no tag" in game("import", game.write(f"../{name}", content))
    assert (list(game.defined()), game.listing()["redirects"]) == (["A"], {})


def test_cpp_names_in_braces_and_in_helpers_are_read(game):
    code = """\
        UE_DEFINE_GAMEPLAY_TAG(Trot, FName{TEXT("Horse.Trot")})
        UE_DEFINE_GAMEPLAY_TAG(Canter, FName{ TEXTVIEW("Horse.Canter") })
        void AddMovementModeTag(FGameplayTag& Out, const ANSICHAR* Name, uint8 Mode);
        AddMovementModeTag(Swim, "Mode.Swim", MOVE_Swimming);
        AddTag(Manager, Jump, "Input.Jump", "Leaps");
        Owned.AddTag(RequestGameplayTag("Other.One"));
        """
    game("import", game.write("../a.cpp", code))
    plain = dict.fromkeys(["Horse.Canter", "Horse.Trot", "Mode.Swim"], "")
    assert game.defined() == plain | {"Input.Jump": "Leaps"}


@pytest.mark.parametrize(("name", "content"), [("a.cpp", "int main() {}"), ("a.csv", "Tag\nNone")])
def test_an_import_that_reads_nothing_fails(game, name, content):
    assert "Nothing was imported" in game("import", game.write(f"../{name}", content), status=1)


@pytest.mark.parametrize(
    "content",
    [
        "```csv\nTag,DevComment\nA.B,About\n```\n",
        "```\nname,description\nA.B,About\n```\n",
        "| Tag | DevComment |\n|:---|---|\n| A.B | About |\n",
        "Tag,DevComment\nA.B,About\n???,To be named\n",
    ],
)
def test_signs_alone_are_no_name(game, content):
    game("import", game.write("../a.csv", content))
    assert game.defined() == {"A.B": "About"}
