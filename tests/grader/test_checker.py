"""The check in a student's notebook, working from a released pack alone."""

import re

import pytest

from forestcourse.cli import main
from forestcourse.errors import CourseError
from forestcourse.grader.run.cells import run_cell
from forestcourse.notebooks import read


@pytest.fixture(scope="module")
def pack(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    assert main(["release", str(folder), "--assignments", str(tiny.folder)]) == 0
    return folder


@pytest.fixture
def run(pack, monkeypatch, capsys):
    """Run the notebook as handed out and then some more code, and return what that prints."""
    monkeypatch.chdir(pack)
    notebook = {"__name__": "__main__"}
    for cell in read(pack / "tiny.ipynb").cells:
        if cell.cell_type == "code":
            run_cell(cell.source, cell.id, notebook)

    def run(source):
        capsys.readouterr()
        run_cell(source, "added", notebook)
        return capsys.readouterr().out

    return run


def test_the_pack_gives_nothing_away(pack):
    files = {path.relative_to(pack).as_posix(): path for path in pack.rglob("*.*")}
    files = {name: path for name, path in files.items() if path.suffix != ".whl"}
    assert set(files) == {"README.md", "tiny.ipynb", "checks/tiny.json"}
    text = "".join(path.read_text(encoding="utf-8") for path in files.values())
    for secret in ("reference_total", "abs(", "min(x)", "0.632", "0.368", "worked", "SOLUTION"):
        assert secret not in text


def test_a_pack_never_goes_into_a_used_folder(tiny, pack, capsys):
    assert main(["release", str(pack), "--assignments", str(tiny.folder)]) == 1
    assert "is not empty" in capsys.readouterr().err


def test_a_pack_may_mix_bundled_assignments_with_ones_own(tiny, tmp_path, capsys):
    options = ["--assignments", str(tiny.folder), "--only", "tiny", "04-pruning"]
    assert main(["release", str(tmp_path), *options]) == 0
    assert "are public" in capsys.readouterr().out
    assert {path.stem for path in tmp_path.glob("*.ipynb")} == {"tiny", "04-pruning"}
    assert ".ipynb)" not in (tmp_path / "04-pruning.ipynb").read_text("utf-8")  # no dead links


def test_untouched_tasks_are_not_attempted(run):
    assert run("check()").splitlines() == [
        "○ mean: not attempted, 0 of 1 point",
        "○ spread: not attempted, 0 of 2 points",
        "○ guess: not attempted, 0 of 4 points",
        "Total: 0 of 7 points",
    ]


def test_a_known_mistake_gets_the_smallest_input_both_results_and_its_hint(run):
    report = run("def mean(x): return np.sum(np.array(x))\ncheck('mean')")
    first, second = map(float, re.search(r"x = \[(.*), (.*)\]", report).groups())
    assert f"Expected    {(first + second) / 2}\n  Yours       {first + second}\n" in report
    assert "Divide by the length." in report


def test_an_unknown_mistake_gets_no_hint(run):
    report = run("def mean(x): return max(x)\ncheck('mean')")
    assert "wrong" in report and "Hint" not in report


def test_an_error_is_shown_with_the_learners_line(run):
    report = run("def mean(x):\n    print('noise')\n    return np.take(x, 99)\ncheck('mean')")
    assert "IndexError" in report and "line 3 of the cell, in mean" in report
    assert "return np.take(x, 99)" in report and "Printed     noise\n" in report


def test_an_endless_loop_is_stopped_even_if_it_catches_exceptions(run):
    loop = "def mean(x):\n    while True:\n        try: x[0] += 1\n        except Exception: pass"
    assert "stopped after 1 seconds" in run(loop + "\ncheck('mean')")


def test_a_later_task_passes_without_the_earlier_one_which_is_left_as_it_was(run):
    report = run("def spread(x): return mean(np.abs(np.array(x) - mean(x)))\ncheck('spread')")
    assert "passed" in report and "working mean in place of yours" in report
    assert "not attempted" in run("check('mean')")


def test_code_may_change_its_inputs(run):
    source = "def mean(x):\n    n = len(x)\n    return sum(x.pop() for _ in range(n)) / n\n"
    assert run(source + "check('mean'); check('mean')").count("passed") == 2


def test_a_library_earns_nothing_and_says_why(run):
    report = run("from statistics import fmean as mean\ncheck('mean')")
    assert "0 of 1" in report and "statistics's fmean" in report


def test_an_answer_is_marked_without_being_revealed(run):
    report = run("guess = {'share': 0.368, 'model': 'Forest'}\ncheck('guess')")
    assert "guess['share'] is not 0.368" in report and "the share left out" in report
    assert "0.632" not in report and "model" not in report


def test_the_practice_inputs_are_copies_of_those_that_the_check_uses(run):
    sizes = "print([len(case['x']) for case in check.inputs('mean')])"
    assert run(f"check.inputs('mean')[0]['x'].clear(); {sizes}") == "[2, 3, 5, 7, 9]\n"
    smallest = run("print(check.inputs('mean')[0]['x'])")
    assert f"x = {smallest}" in run("mean = max\ncheck('mean')")


def test_a_guarded_cell_waits(run):
    assert "once you have solved mean" in run("if check.passed('mean'): print(1 / 0)")
    assert run("mean = np.mean\nif check.passed('mean'): print('go')") == "go\n"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("check('median')", "The tasks are mean, spread, guess"),
        ("check.inputs('median')", "The tasks are mean, spread, guess"),
        ("__grading__ = 1; Checker('tiny', format=1).inputs('mean')", "if check.passed"),
        ("Checker('other', format=1)", "Cannot find checks/other.json"),
        ("Checker('tiny', format=2)", "Install a newer forestlib"),
    ],
)
def test_misuse_is_explained(run, source, cause):
    with pytest.raises(CourseError, match=cause):
        run(source)


def test_course_check_scores_a_folder(tiny, pack, tmp_path, capsys):
    key = (pack / "checks/tiny.json").read_bytes()
    files = {"a.ipynb": tiny.notebook(mean="def mean(x): return sum(x)"), "checks/tiny.json": key}
    files |= {"b.ipynb": (pack / "tiny.ipynb").read_bytes(), "notes.ipynb": tiny.file(["1"])}
    assert main(["check", str(tiny.write(tmp_path, files))]) == 0
    report = capsys.readouterr().out
    assert "Divide by the length." in report and "All 2 notebooks. Total: 6 of 14 points" in report
    (tmp_path / "a.ipynb").write_text("{")
    assert main(["check", str(tmp_path / "a.ipynb")]) == 1
    assert "not a whole notebook" in capsys.readouterr().err


def test_a_slow_import_is_not_the_learners_time(run, tmp_path, monkeypatch):
    (tmp_path / "slow_library.py").write_text("import time\ntime.sleep(1.3)")
    monkeypatch.syspath_prepend(tmp_path)
    source = "def mean(x):\n    __import__('slow_library')\n    return sum(x) / len(x)\n"
    assert "passed" in run(source + "check('mean')")
