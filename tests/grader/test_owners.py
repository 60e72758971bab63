"""Whose each file is: no two students are ever merged, and a doubt stops the run."""

import random
from functools import cache, partial

import pytest

from forestcourse.errors import CourseError
from forestcourse.grader.classroom.claims import CANVAS, Claim
from forestcourse.grader.classroom.files import list_class
from forestcourse.grader.classroom.owners import Ownership
from forestcourse.grader.classroom.reading import read
from forestcourse.grader.classroom.roster import read_roster

NOBODY = None
LAYOUTS = {
    "folders": {"김민준/a.ipynb": "김민준", "Zoe\u0308/work/hw_1_2_final.ipynb": "Zoë"},
    "canvas": {
        "silvaana_101_9001_01-impurity.ipynb": "silvaana (101)",
        "silvaana_LATE_102_9002_my_work_1_2_x-1.ipynb": "silvaana (102)",
    },
    "canvas, with attempts and other kinds": {
        "silvaana_101_9001_draft.ipynb": "silvaana (101)",
        "silvaana_101_9005_homework.ipynb": "silvaana (101)",
        "libo_102_9002_a.ipynb": "libo (102)",
        "ngcy_103_text.html": "ngcy (103)",
        "raodev_LATE_104_link.html": "raodev (104)",
    },
    "anonymous": {
        "anon_aB3x9_9001_a.ipynb": "anon (aB3x9)",
        "LATE_anon_12345_9002_a.ipynb": "anon (12345)",
    },
    "moodle": {
        "Ana da Silva_7_assignsubmission_file_/a.ipynb": "Ana da Silva (7)",
        "Иван Петров_8_assignsubmission_file/a.ipynb": "Иван Петров (8)",
        "Li Wei_9_assignsubmission_file_a.ipynb": "Li Wei (9)",
        "Default group_assignsubmission_file/a.ipynb": "Default group",
    },
    "loose": {"ana.ipynb": "ana", "j.smith.ipynb": "j.smith", "README.txt": NOBODY},
    "like canvas": {f"hw_1_2027_{n}.ipynb": f"hw_1_2027_{n}" for n in ("ana", "bo", "cy")},
    "more like canvas": {f"ml_1_2027_{n}.ipynb": f"ml_1_2027_{n}" for n in ("ana", "bo")},
    "like canvas, in folders": {f"{n}/ml_1_2027_{n}.ipynb": n for n in ("ana", "bo")},
    "unzipped": {"submissions/Ana/a.ipynb": "Ana", "submissions/Bo/a.ipynb": "Bo"},
    "sections of canvas": {
        "morning/silvaana_101_9001_a.ipynb": "silvaana (101)",
        "morning/libo_102_9002_a.ipynb": "libo (102)",
        "evening/ngcy_103_9003_a.ipynb": "ngcy (103)",
    },
    "sections": {"sectionA/ana/a.ipynb": "ana", "sectionB/bo.ipynb": "bo"},
    "with a roster beside it": {
        "year 2/ana/a.ipynb": "ana",
        "year 2/bob/a.ipynb": "bob",
        "roster.csv": NOBODY,
    },
    "versions": {
        "Ana/tiny.ipynb": "Ana",
        "Ana/old/tiny_v2 (1).ipynb": "Ana",
        "Bo/work.ipynb": "Bo",
        "Bo/work-Copy1.ipynb": "Bo",
        "tiny.ipynb": NOBODY,
    },
}
CLUTTER = [".DS_Store", "__MACOSX/x/._a.ipynb", ".ipynb_checkpoints/a-checkpoint.ipynb"]
ROSTER = """id,name,email,group
1001,"Silva, Ana",ana@example.test,
1002,Li Wei,liw1@example.test,
1003,Li Wei,liw2@example.test,
1004,Bo Berg,bo@example.test,Oaks
1005,Cy Ng,cy@example.test,Oaks
"""


@pytest.fixture
def sort(tiny, tmp_path):
    def sort(names, packing="zip", with_roster=False, **options):
        files = {n: tiny.notebook(repr(n)) if n.endswith(".ipynb") else n.encode() for n in names}
        source = tmp_path / "class"
        if packing == "folder":
            tiny.write(source, files)
        else:
            top = "week 1/" if packing == "zipped folder" else ""
            source.write_bytes(tiny.zip({top + name: data for name, data in files.items()}))
        (tmp_path / "roster.csv").write_text(ROSTER)
        path = tmp_path / "roster.csv"
        roster = read_roster(path, groups=path) if with_roster else None
        reader = cache(partial(read, known=["tiny"], tasks_of=lambda name: ["mean"]))
        ownership = Ownership(reader, roster, **options)
        ownership.sort(list_class(source))
        names_of = {data: name for name, data in files.items()}
        found = {names_of[entry.read()]: NOBODY for entry in ownership.strays}
        for claim, own in ownership.owned.items():
            found |= {names_of[f.entry.read()]: claim.label for f in own if f.entry.open}
        return found

    return sort


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("packing", ["folder", "zip", "zipped folder"])
def test_each_file_goes_to_its_student(sort, layout, packing):
    assert sort([*LAYOUTS[layout], *CLUTTER], packing) == LAYOUTS[layout]


def test_one_students_pack_is_one_student(sort):
    assert set(sort(["Ana/tiny.ipynb", "Ana/checks/tiny.json"]).values()) == {"Ana"}


@pytest.mark.parametrize(
    "names",
    [
        ["ml_1_101_ana.ipynb", "ml_1_102_bo.ipynb"],
        ["ml_1_101_ana.ipynb", "ml_1_102_bo.ipynb", "dt_1_103_cy.ipynb"],
        ["ml_1_101_ana.ipynb", "ml_1_102_bo.ipynb", "dt_2_103_cy.ipynb"],
        ["morning/ana.ipynb", "morning/bo.ipynb", "evening/cy.ipynb"],
        ["morning/1001/a.ipynb", "morning/1002/a.ipynb", "evening/1003/a.ipynb"],
        ["sectionA/ana/a.ipynb", "sectionB/ana/a.ipynb"],
    ],
)
def test_a_doubt_stops_the_run_and_names_the_files(sort, names):
    with pytest.raises(CourseError, match="not clear whose") as stop:
        sort(names)
    assert all(name.removesuffix("/a.ipynb") in str(stop.value) for name in names[:2])


def test_two_runs_do_not_merge_what_one_would_not(sort):
    known = {Claim("ml", "1", CANVAS): {"ana.ipynb"}}
    assert sort(["ml_1_101_ana.ipynb"], known=known) == {"ml_1_101_ana.ipynb": "ml (1)"}
    with pytest.raises(CourseError, match="not clear whose"):
        sort(["ml_1_102_bo.ipynb"], known=known)


def test_the_level_settles_it(sort):
    names = ["morning/ana.ipynb", "morning/bo.ipynb", "evening/cy.ipynb"]
    assert [sort(names, level=2)[name] for name in names] == ["ana", "bo", "cy"]
    assert [sort(names, level=1)[name] for name in names] == ["morning", "morning", "evening"]


@pytest.mark.parametrize("seed", range(60))
def test_no_layout_merges_two_students(sort, seed):
    rng = random.Random(seed)
    shapes = [
        "{}.ipynb",
        "{}/a.ipynb",
        "hw_1_2027_{}.ipynb",
        "ml_1_{n}_{}.ipynb",
        "{}/x/tiny.ipynb",
    ]
    shapes = rng.sample(shapes, rng.randint(1, 2))
    above = rng.choice([[""], ["all/"], ["a/", "b/"], ["all/a/", "all/b/"], ["", "submissions/"]])
    students = rng.sample(["ana", "bo", "cy", "s1", "s2", "17", "18"], rng.randint(2, 5))
    names = [
        rng.choice(above) + rng.choice(shapes).format(student, n=100 + n)
        for n, student in enumerate(students)
    ]
    try:
        found = sort(names)
    except CourseError as stop:
        assert "not clear whose" in str(stop)
    else:
        assert len(set(found.values()) - {NOBODY}) == len(students)


def test_a_roster_knows_ids_logins_names_and_groups(sort):
    expected = {
        "morning/Ana Silva/a.ipynb": "Silva, Ana (1001)",
        "morning/hw_1_2027_liw1.ipynb": "Li Wei (1002)",
        "Berg, Bo/a.ipynb": "Bo Berg (1004)",
        "Li Wei/1003.ipynb": "Li Wei (1003)",
        "oaks.ipynb": "Bo Berg (1004)",
        "leftearly_999_9001_a.ipynb": "leftearly (999)",
        "notes.txt": NOBODY,
    }
    assert sort(expected, with_roster=True) == expected


@pytest.mark.parametrize(
    ("name", "doubt"),
    [
        ("Li Wei/a.ipynb", r"Li Wei \(1002\) or Li Wei \(1003\)"),
        ("ana/bo.ipynb", "could belong to"),
        ("Ana Silva Costa/a.ipynb", "names nobody"),
        ("ml_1001_2027_x.ipynb", "but another name"),
        ("engineers_1005_9001_a.ipynb", "but another name"),
        ("Ana Silva_77_assignsubmission_file/a.ipynb", "matches nobody"),
        ("anon_aB3x9_9001_a.ipynb", "anonymous"),
    ],
)
def test_a_roster_is_not_guessed_from(sort, name, doubt):
    with pytest.raises(CourseError, match=doubt):
        sort([name], with_roster=True)
    assert sort([name], with_roster=True, stated={name: "1003"}) == {name: "Li Wei (1003)"}


@pytest.mark.parametrize("shape", ["hw_1_1001_{}.ipynb", "Course 1001/{} work.ipynb"])
def test_a_number_that_happens_to_be_an_id_does_not_merge_students(sort, shape):
    with pytest.raises(CourseError, match="two students' work"):
        sort([shape.format(name) for name in ("eve", "fay")], with_roster=True)
    attempts = ["hw_1001.ipynb", "hw_1001 final.ipynb", "hw_1004.ipynb", "hw_1005.ipynb"]
    assert len(set(sort(attempts, with_roster=True).values())) == 2


def test_a_broken_zip_is_explained(tmp_path):
    (tmp_path / "class.zip").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(CourseError, match="whole zip"):
        list_class(tmp_path / "class.zip")
