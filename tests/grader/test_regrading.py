"""Grading into a folder again adds to it: marks given by hand stay, and only own rows change."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import filelock
import pytest

from forestcourse.cli import main
from forestcourse.grader.classroom import batch

WRONG_MEAN = {"mean": "def mean(x): return sum(x)"}
BEFORE = {"Ana": "7", "Bo": "6", "Cy": "3"}


@pytest.fixture(scope="module")
def first_run(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("regrading")
    files = {
        "Ana": tiny.notebook(),
        "Bo": tiny.notebook(**WRONG_MEAN),
        "Cy": tiny.notebook(guess=""),
    }
    tiny.write(folder / "in", {f"{name}/tiny.ipynb": data for name, data in files.items()})
    assert tiny.grade(folder / "in", folder / "out", "--no-sandbox") == 0
    return folder


@pytest.fixture
def course(tiny, first_run, tmp_path, capsys):
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)
    out = tmp_path / "out"

    def grade(source="in", *options):
        assert tiny.grade(tmp_path / source, out, "--no-sandbox", *options) == 0
        return tiny.scores(out)

    def refusal(source="in", *options):
        before = (out / "grades.csv").read_bytes()
        assert tiny.grade(tmp_path / source, out, "--no-sandbox", *options) == 1
        assert (out / "grades.csv").read_bytes() == before
        return capsys.readouterr().err

    return SimpleNamespace(folder=tmp_path, out=out, grade=grade, refusal=refusal)


@pytest.mark.parametrize("source", ["in", "in/Ana", "in/Ana/tiny.ipynb"])
def test_a_corrected_file_replaces_the_old_one(tiny, course, source):
    tiny.write(course.folder, {"in/Ana/tiny.ipynb": tiny.notebook(guess="")})
    assert course.grade(source) == BEFORE | {"Ana": "3"}
    assert len(tiny.rows(course.out / "grades.csv")) == 3
    tiny.write(course.folder, {"in/Ana/tiny.ipynb": tiny.notebook()})
    assert course.grade(source) == BEFORE


def test_a_loose_file_is_not_guessed_at(tiny, course):
    tiny.write(course.folder, {"fixed.ipynb": tiny.notebook()})
    assert "--student" in course.refusal("fixed.ipynb")
    assert course.grade("fixed.ipynb", "--student", "Cy") == BEFORE | {"Cy": "7"}
    assert course.grade() == BEFORE | {"Cy": "7"}
    assert course.grade("in", "--afresh") == BEFORE


def test_a_file_given_to_the_wrong_student_is_taken_back(tiny, course):
    tiny.write(course.folder, {"late/Cy/Di.ipynb": tiny.notebook()})
    assert course.grade("late") == BEFORE | {"Cy": "7"}
    assert course.grade("late", "--level", "2") == BEFORE | {"Di": "7"}


def test_a_helper_that_is_sent_later_settles_the_blank(tiny, course):
    work = {"Di/tiny.ipynb": tiny.notebook(mean="from helpers import mean", guess="")}
    tiny.write(course.folder / "in", work)
    assert course.grade() == BEFORE | {"Di": ""}
    tiny.write(course.folder / "again", work | {"Di/helpers.py": b"from numpy import mean"})
    assert course.grade("again", "--handed-in", "2027-02-02 10:00") == BEFORE | {"Di": "3"}


def test_a_second_upload_to_canvas_is_another_attempt(tiny, course):
    for number, work in [(9001, tiny.notebook()), (9002, tiny.notebook(guess=""))]:
        upload = {f"ngdi_104_{number}_work.zip": tiny.zip({"tiny.ipynb": work})}
        tiny.write(course.folder / str(number), upload)
        assert course.grade(str(number)) == BEFORE | {"ngdi (104)": "7"}


@pytest.mark.parametrize("lost", ["row", "column", "file"])
def test_marks_are_not_lost_with_their_place_in_the_sheet(tiny, course, lost):
    sheet = course.out / "marks.csv"
    tiny.fill_in(sheet, {"Bo": {"override": "2"}})
    course.grade()
    if lost == "file":
        sheet.unlink()
    elif lost == "row":
        sheet.write_text("student,id,assignment,override\nAna,,tiny,\n")
    else:
        sheet.write_text("student,id,assignment\nBo,,tiny\n")
    assert course.grade() == BEFORE | {"Bo": "2"}
    tiny.fill_in(sheet, {"Bo": {"override": ""}})
    assert course.grade() == BEFORE


def test_a_newer_worksheet_does_not_make_an_old_download_late(tiny, tmp_path):
    header = "Identifier,Full name,Grade,Maximum Grade,Last modified (submission)"
    rules = 'submissions = "in"\nroster = "sheet.csv"\ndue = 2027-02-01\nlate_penalty = 50'
    (tmp_path / "course.toml").write_text(f"[tiny]\n{rules}")
    tiny.write(tmp_path / "in", {"Ana_7_assignsubmission_file/a.ipynb": tiny.notebook()})
    for day in (1, 5):  # she has handed in again, but that has not been downloaded
        row = f'Participant 7,Ana,,7,"{day} February 2027, 9:00 AM",-'
        (tmp_path / "sheet.csv").write_text(f"{header},Last modified (grade)\n{row}\n")
        assert tiny.grade(tmp_path / "course.toml", tmp_path / "out", "--no-sandbox") == 0
        assert tiny.scores(tmp_path / "out/tiny") == {"Ana (7)": "7"}


def test_nothing_new_runs_nothing_and_shelves_nothing(course, monkeypatch):
    monkeypatch.setattr(batch, "grading_key", None)
    assert course.grade() == BEFORE and not (course.out / "earlier").exists()


def test_edits_in_grades_csv_outlast_regrades(tiny, course):
    edit = {"score": "6.5", "detail": "Appealed.", "seen by": "me"}
    tiny.fill_in(course.out / "grades.csv", {"Bo": edit}, delimiter=";")
    for _ in range(2):
        assert course.grade() == BEFORE | {"Bo": "6.5"}
        assert edit.items() <= tiny.rows(course.out / "grades.csv")[1].items()
    assert tiny.rows(course.out / "marks.csv")[1]["override"] == "6.5"
    tiny.fill_in(course.out / "marks.csv", {"Bo": {"override": ""}})
    assert course.grade() == BEFORE


def test_marks_as_a_european_excel_saves_them(tiny, course):
    entries = {"Bo": {"task: mean": "0,5", "comment": "Nearly; <b>", "note 2": "mine"}}
    tiny.fill_in(course.out / "marks.csv", entries, delimiter=";")
    saved = (course.out / "marks.csv").read_bytes()
    assert course.grade() == BEFORE | {"Bo": "6.5"}
    assert (course.out / "marks.csv").read_bytes() == saved
    page = (course.out / "feedback/Bo.html").read_text("utf-8")
    assert "Nearly; &lt;b&gt;" in page and "mine" not in page


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"override": "70"}, "from 0 to 7"),
        ({"task: mean": "yes"}, "from 0 to 1"),
        ({"overide": "5"}, "Change its heading to 'override'"),
        ({"comment": "#NAME?"}, "took it for a formula"),
        ({"student": "", "override": "5"}, "names no student"),
        ({"student": "Boo", "override": "5"}, "matches no student"),
        ({"file": "other.ipynb"}, "must be one of Bo/tiny.ipynb"),
    ],
)
def test_a_slip_in_the_marks_stops_the_run(tiny, course, entry, complaint):
    tiny.fill_in(course.out / "marks.csv", {"Bo": entry})
    assert complaint in course.refusal()


def test_a_mark_given_to_earlier_work_stands_but_is_pointed_out(tiny, course):
    tiny.fill_in(course.out / "marks.csv", {"Cy": {"override": "4"}})
    course.grade()
    tiny.write(course.folder, {"in/Cy/tiny.ipynb": tiny.notebook()})
    for _ in range(2):
        assert course.grade()["Cy"] == "4"
        assert "earlier work" in tiny.rows(course.out / "grades.csv")[2]["detail"]


@pytest.mark.parametrize("locked", ["grades.csv", "tasks.csv"])
def test_a_file_that_cannot_be_replaced_loses_nothing(tiny, course, monkeypatch, capsys, locked):
    replace = Path.replace

    def in_excel(path, target):
        if target == course.out / locked:
            raise PermissionError(f"{target} is in use")
        return replace(path, target)

    tiny.write(course.folder, {"in/Cy/tiny.ipynb": tiny.notebook("new = 1")})
    seed = (course.out / "seed.txt").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", in_excel)
        assert tiny.grade(course.folder / "in", course.out, "--no-sandbox") == 1
    assert "Close any" in capsys.readouterr().err
    monkeypatch.setattr(batch, "grading_key", None)  # the marks were kept
    assert course.grade() == BEFORE | {"Cy": "7"}
    assert (course.out / "seed.txt").read_bytes() == seed
    assert {row["override"] for row in tiny.rows(course.out / "marks.csv")} == {""}


def test_files_of_ones_own_among_the_results_are_left_alone(tiny, course):
    own = {"canvas/submissions.zip": b"download", "feedback/Ana.pdf": b"by hand"}
    tiny.write(course.out, own)
    course.grade()
    assert {name: (course.out / name).read_bytes() for name in own} == own


def test_a_folder_of_other_things_is_not_written_over(tiny, course, capsys):
    folder = tiny.write(course.folder / "mine", {"canvas/gradebook.csv": b"export"})
    assert tiny.grade(course.folder / "in", folder, "--no-sandbox") == 1
    assert "gradebook.csv" in capsys.readouterr().err
    assert (folder / "canvas/gradebook.csv").read_bytes() == b"export"


def test_earlier_results_are_shelved_even_if_grades_csv_was_deleted(tiny, course):
    (course.out / "grades.csv").unlink()
    (course.out / "feedback/Ana.html").write_bytes(b"edited")
    assert course.grade() == BEFORE
    assert (course.out / "earlier/1/feedback/Ana.html").read_bytes() == b"edited"


def test_no_room_or_no_right_to_write_fails_first(tiny, course, monkeypatch, capsys):
    monkeypatch.setattr(batch, "grading_key", None)
    tiny.write(course.folder, {"in/Di/tiny.ipynb": tiny.notebook("new = 1")})
    assert tiny.grade(course.folder / "in", course.out / "seed.txt" / "x", "--no-sandbox") == 1
    assert "cannot be written" in capsys.readouterr().err
    with filelock.FileLock(course.out / "kept" / "lock"):
        assert "Another `course grade`" in course.refusal()
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    assert "MB free" in course.refusal()


def test_a_new_folder_draws_the_same_inputs(tiny, course):
    assert (
        tiny.grade(
            course.folder / "in/Bo", course.folder / "again", "--no-sandbox", "--student", "Bo"
        )
        == 0
    )
    pages = [
        (course.folder / out / "feedback/Bo.html").read_text("utf-8") for out in ("out", "again")
    ]
    assert pages[0] == pages[1] and "x = [" in pages[0]


def test_a_copy_with_other_spacing_and_comments_is_noted(tiny, course):
    copy = tiny.file([f"{cell} \n# mine\nprint(1)" for cell in tiny.cells()])
    tiny.write(course.folder, {"in/Di/tiny.ipynb": copy})
    course.grade()
    details = {row["student"]: row["detail"] for row in tiny.rows(course.out / "grades.csv")}
    assert details["Di"] == "Has the same code as Ana." and not details["Bo"]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """results_1.zip is a class, a private assignment and results as format 1 stored them."""
    shutil.unpack_archive(Path(__file__).with_name("results_1.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)
    return {"libo (102)": "6", "ngcy (103)": "3", "raodev (104)": "", "silvaana (101)": "7"}


@pytest.mark.parametrize("source", ["class", "class/silvaana_101_9001_tiny.ipynb"])
def test_results_of_format_1_are_carried_on(tiny, stored, source):
    out = Path("results")
    (out / "grades.csv").write_bytes((out / "grades.csv").read_bytes().replace(b",3,7,", b",4,7,"))
    before = {name: (out / name).read_bytes() for name in ("seed.txt", "grades.csv")}
    page = (out / "feedback/libo (102).html").read_text("utf-8")
    assert main(["grade", source, "--out", "results", "--assignments", "mine", "--no-sandbox"]) == 0
    assert tiny.scores(out) == stored | {"ngcy (103)": "4"}
    assert len(tiny.rows(out / "grades.csv")) == 5
    assert (out / "seed.txt").read_bytes() == before["seed.txt"]
    assert (out / "earlier/2/grades.csv").read_bytes() == before["grades.csv"]
    inputs = page[page.index("x = [") :].partition("<")[0]
    assert inputs in (out / "feedback/libo (102).html").read_text("utf-8")
    assert "Handed in late." in tiny.rows(out / "grades.csv")[0]["detail"]


def test_a_private_assignment_of_format_1_is_released(stored, capsys):
    assert main(["release", "pack", "--assignments", "mine"]) == 0
    assert "tiny: 3 tasks, 7 points" in capsys.readouterr().out
