"""One awkward class, graded once. Tasks are worth 1, 2 and 4, so a total says which were passed."""

import json
import re
import shutil
import sys

import pytest

from forestcourse.grader.author.recording import record
from forestcourse.grader.authoring import load_assignment
from forestcourse.grader.classroom import batch, job
from forestcourse.grader.classroom.reports import file_names
from forestcourse.grader.key import PRACTICE_SEED

FORMULA, MARKUP = "=1+1", "<img src=x>"
LOOP = "while True: pass"
HOG = "hoard = []\nwhile True: hoard.append(b'x' * 10**7)"
CRASH = "import ctypes; ctypes.string_at(0)"
MEAN = "def mean(x): return sum(x) / len(x)"


def as_mean(body):
    return {"mean": "def mean(x):\n    " + body.replace("\n", "\n    ")}


def notebooks(tiny):
    """Each student's notebook, and the score that it deserves."""
    practice = record(load_assignment(tiny.solution), PRACTICE_SEED).tasks[0]
    table = {tuple(c["x"]): e for c, e in zip(practice.cases, practice.expected, strict=True)}
    colab = "from google.colab import drive\n%matplotlib inline\n!ls\nimport numpy as np"
    stamp = {"forestcourse": {"assignment": "tiny", "format": 1}}
    return {
        "김민준": (tiny.notebook(), 7),
        FORMULA: (tiny.notebook(**as_mean("return sum(x)")), 6),
        "same mistake": (tiny.notebook(**as_mean("return np.sum(x)")), 6),
        "markup": (tiny.notebook(**as_mean(f"raise ValueError('{MARKUP}\\ud800')")), 6),
        "colab": (tiny.notebook(set_up=colab, mean="%%time\ndef mean(x): return np.mean(x)"), 7),
        "metadata only": (tiny.file([MEAN], **stamp), 1),
        "reordered": (
            tiny.file(["mean = average", *tiny.cells(mean="average = np.mean")[::-1]]),
            7,
        ),
        "syntax error": (tiny.notebook(mean="def mean(x)\n    return 1"), 6),
        "loop in a task": (tiny.notebook(**as_mean(LOOP)), 6),
        "loop in C": (tiny.notebook(spread="def spread(x): return sum(range(10**15))"), 5),
        "loop in a cell": (tiny.notebook(mean=f"{LOOP}\n{MEAN}"), 7),
        "crash in a task": (tiny.notebook(**as_mean(CRASH)), 6),
        "crash in a cell": (tiny.notebook(mean=f"{MEAN}\n{CRASH}\nraise SystemExit"), 7),
        "memory in a task": (tiny.notebook(**as_mean(HOG)), 6),
        "memory in a cell": (tiny.notebook(HOG), 7),
        "prints": (tiny.notebook("import os\nfor _ in range(200): os.write(1, b'x' * 10**6)"), 7),
        "huge result": (tiny.notebook(**as_mean("return 'x' * 2 * 10**7")), 6),
        "asks for input": (tiny.notebook("input()"), 7),
        "memorised": (tiny.notebook(**as_mean(f"return {table}.get(tuple(x), 0)")), 6),
        "edited check": (tiny.notebook("check = print; check('Total: 7')", guess="guess = 0"), 3),
        "library": (tiny.notebook(mean="from statistics import fmean as mean"), 6),
    }


@pytest.fixture(scope="module")
def graded(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    deserved = notebooks(tiny)
    files = {f"{student}/renamed (1).ipynb": file for student, (file, _) in deserved.items()}
    files |= {
        "twice/tiny (1).ipynb": tiny.notebook(guess=""),
        "twice/tiny.ipynb.txt": tiny.notebook(),
        "twice/notes.txt": b"Sorry!",
        "cut short/tiny.ipynb": tiny.notebook()[:100],
        "empty file/tiny.ipynb": b"",
        "pdf/tiny.pdf": b"%PDF",
        "lesson/a.ipynb": tiny.file(["def mean(x): pass"]),
        "future/a.ipynb": tiny.notebook().replace(b"format=1", b"format=2"),
    }
    source = tiny.write(folder / "in", files)
    (source / "empty folder").mkdir()
    options = ["--seconds", "3", "--memory", "400", "--no-sandbox"]  # so that it runs anywhere
    assert tiny.grade(source, folder / "out", *options) == 0
    on_disk = {p.relative_to(source).as_posix(): p for p in source.rglob("*") if p.is_file()}
    assert {name: path.read_bytes() for name, path in on_disk.items()} == files
    return folder / "out", {student: score for student, (_, score) in deserved.items()}


def test_trouble_costs_only_the_tasks_that_it_affects(tiny, graded):
    out, deserved = graded
    rows = [row for row in tiny.rows(out / "grades.csv") if row["status"] == "graded"]
    assert list(rows[0])[:5] == ["student", "assignment", "score", "max_score", "status"]
    assert {(row["assignment"], row["max_score"]) for row in rows} == {("tiny", "7")}
    scores = {row["student"].removeprefix("'"): float(row["score"]) for row in rows}
    assert scores == deserved | {"twice": 7}


def test_no_file_or_student_vanishes(tiny, graded):
    rows = [row for row in tiny.rows(graded[0] / "grades.csv") if row["status"] != "graded"]
    assert all(row["detail"] for row in rows)
    assert {(r["student"], r["assignment"], r["score"], r["status"]) for r in rows} == {
        ("twice", "tiny", "", "duplicate"),
        ("cut short", "tiny", "", "damaged"),
        ("empty file", "tiny", "", "empty"),
        ("empty folder", "tiny", "", "no notebook"),
        ("pdf", "tiny", "", "no notebook"),
        ("lesson", "", "", "unknown assignment"),
        ("future", "", "", "newer format"),
    }


@pytest.mark.parametrize(
    ("student", "told"),
    [
        ("same mistake", "Divide by the length."),
        ("syntax error", "line 1 of the cell\ndef mean(x)"),
        ("loop in a task", "a loop probably never ends"),
        ("loop in C", "Does every loop end?"),
        ("memory in a task", "ran out of memory"),
        ("huge result", "far more data"),
        ("library", "write that step yourself"),
        ("cut short", "not a whole notebook"),
    ],
)
def test_feedback_says_what_happened(graded, student, told):
    assert told in (graded[0] / "feedback" / f"{student}.html").read_text("utf-8")


def test_names_and_messages_stay_text(tiny, graded):
    out, _ = graded
    for sheet in ("grades.csv", "tasks.csv"):
        students = {row["student"] for row in tiny.rows(out / sheet)}
        assert {"김민준", f"'{FORMULA}"} <= students and FORMULA not in students
    page = (out / "feedback" / "markup.html").read_text("utf-8")
    assert MARKUP not in page and "&lt;img src=x&gt;" in page


def test_file_names_are_safe_and_distinct():
    names = file_names(["ana", "Ana", "..", "a:b", "a?b", "NUL", "é" * 300, "김민준"])
    assert len({name.casefold() for name in names.values()}) == 8 and names["김민준"] == "김민준"
    assert all(name.replace("_", "").isalnum() and len(name) < 60 for name in names.values())


def test_the_summary_counts_mistakes_and_only_it_names_other_students(graded):
    summary = (graded[0] / "summary.html").read_text("utf-8")
    assert re.search(r"Divide by the length\.<br>.*The mean.*>2</td>", summary)
    assert (
        re.search("The same code.*?김민준.*?</section>", summary, re.S)
        and "cut short/tiny.ipynb" in summary
    )
    assert "김민준" not in (graded[0] / "feedback" / "twice.html").read_text("utf-8")


def test_gradescope_results(graded):
    results = json.loads((graded[0] / "gradescope/same mistake/tiny/results.json").read_bytes())
    tests = [(t["name"], t["score"], t["max_score"], t["status"]) for t in results["tests"]]
    assert tests[:2] == [("The mean", 0, 1, "failed"), ("The spread", 2, 2, "passed")]
    assert results["score"] == 6 and "Divide by the length." in results["tests"][0]["output"]


def snapshot(folder):
    files = {p.relative_to(folder): p for p in folder.rglob("*") if p.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if name.parts[0] != "kept"}


@pytest.fixture
def again(tiny, graded, tmp_path):
    """A folder of earlier results, and a function that grades one more notebook into it."""
    out = shutil.copytree(graded[0], tmp_path / "out")
    source = tiny.write(tmp_path / "in", {"ana/a.ipynb": tiny.notebook("# new")})
    return out, lambda *options: tiny.grade(source, out, "--no-sandbox", *options)


def test_grading_again_keeps_the_seed_and_the_earlier_results(tiny, again):
    out, grade = again
    before = snapshot(out)
    assert grade() == 0
    assert snapshot(out / "earlier" / "1") == before
    assert (out / "seed.txt").read_text() == (out / "earlier/1/seed.txt").read_text()
    students = [row["student"] for row in tiny.rows(out / "earlier/1/grades.csv")]
    assert {row["student"] for row in tiny.rows(out / "grades.csv")} == {*students, "ana"}


@pytest.mark.parametrize("step", [(batch, "mark_notebook"), (job, "reports")])
def test_an_interrupted_run_leaves_earlier_results_whole(again, monkeypatch, step):
    out, grade = again
    before, real = snapshot(out), getattr(*step)

    def interrupted(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(*step, interrupted)
    assert grade() == 130
    assert snapshot(out) == before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux refuses memory at once")
def test_limits_that_the_solution_cannot_meet_stop_the_run(editable, tmp_path, capsys):
    text = editable.solution.read_text().replace("= sum(x)", "= sum(x) + np.zeros(10**8)[0]")
    editable.solution.write_text(text)
    source = editable.write(tmp_path / "in", {"ana/a.ipynb": editable.notebook()})
    assert editable.grade(source, tmp_path / "out", "--no-sandbox", "--memory", "400") == 1
    assert "Nothing was graded" in capsys.readouterr().err


def test_results_never_go_among_the_submissions(tiny, tmp_path, capsys):
    assert tiny.grade(tmp_path, tmp_path / "out") == 1
    assert "must be outside" in capsys.readouterr().err and not any(tmp_path.iterdir())
