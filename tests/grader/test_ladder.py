"""The ladder of hints: how it is written, how it is climbed, and where its last step may go."""

import json

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from forestcourse.cli import main
from forestcourse.errors import CourseError
from forestcourse.grader.author.recording import record
from forestcourse.grader.authoring import load_assignment
from forestcourse.grader.key import BUNDLED, read_key
from forestcourse.grader.run.cells import run_cell

LADDER = "**Nudge.** Add up.\n\n**Approach.** Then divide.\n\n**Outline.**\n\n`sum(x) / ...`"
STEPS = ["Nudge", "Approach", "Outline"]


def with_ladder(tiny, text):
    notebook = nbformat.read(tiny.solution, 4)
    notebook.cells.insert(5, new_markdown_cell(text, metadata={"tags": ["ladder"]}))
    nbformat.write(notebook, tiny.solution)
    return tiny


@pytest.fixture
def hints(monkeypatch, capsys):
    def hints(folder, assignment, *calls):
        monkeypatch.chdir(folder)
        notebook = {"__name__": "__main__"}
        run_cell("from forestcourse.grader import Checker", "import", notebook)
        run_cell(f"check = Checker({assignment!r}, format=1)", "set up", notebook)
        shown = []
        for call in calls:
            capsys.readouterr()
            run_cell(call, "call", notebook)
            shown.append(capsys.readouterr().out)
        return shown

    return hints


def test_asking_again_climbs_but_the_solution_must_be_asked_for_by_number(hints):
    calls = ["check.hint('entropy')"] * 4 + ["check.hint('entropy', 4)", "check.hint('by_hand')"]
    shown = hints(BUNDLED, "01-impurity", *calls)
    titles = [text.split("**")[1] for text in shown]
    assert titles == [*STEPS, "Outline", "Worked solution", "Nudge"]
    assert 'check.hint("entropy", 4)' in shown[3]
    assert "def entropy" in shown[4] and "Why it works" in shown[4] and "###" not in shown[4]


@pytest.mark.parametrize("step", [0, 5, "'two'", 1.5])
def test_a_step_that_does_not_exist_is_explained(hints, step):
    with pytest.raises(CourseError, match="numbered 1 to 4"):
        hints(BUNDLED, "01-impurity", f"check.hint('entropy', {step})")


def test_a_failed_check_points_to_the_ladder(hints):
    (report,) = hints(BUNDLED, "01-impurity", "check('entropy')")
    assert 'check.hint("entropy")' in report


@pytest.mark.parametrize(
    ("options", "last"), [([], []), (["--with-solutions"], ["Worked solution"])]
)
def test_a_pack_has_public_solutions_only_on_request_and_private_ones_never(
    editable, tmp_path, options, last
):
    pack = tmp_path / "pack"
    chosen = ["--assignments", str(with_ladder(editable, LADDER).folder), "--only", "tiny"]
    assert main(["release", str(pack), *chosen, "06-forests", *options]) == 0
    for task in read_key(pack / "checks/06-forests.json").tasks:
        assert [step["title"] for step in task.ladder] == STEPS + last
    mean, *others = read_key(pack / "checks/tiny.json").tasks
    assert [step["title"] for step in mean.ladder] == STEPS
    assert not any(task.ladder for task in others)
    assert "reference_total" not in (pack / "checks/tiny.json").read_text("utf-8")
    assert "Add up" not in (pack / "tiny.ipynb").read_text("utf-8")


def test_a_key_made_before_there_were_ladders_still_works(editable, tmp_path, hints):
    key = json.loads(record(load_assignment(editable.solution), "practice").to_json())
    for task in key["tasks"]:
        for name in ("ladder", "own_names", "starters", "traits", "entry_hints", "arguments"):
            del task[name]
    editable.write(tmp_path, {"checks/tiny.json": json.dumps(key).encode()})
    shown = hints(tmp_path, "tiny", "check.hint('mean')", "mean = sum\ncheck('mean')")
    assert "no hints" in shown[0]
    assert "Divide by the length." in shown[1] and "check.hint" not in shown[1]


@pytest.mark.parametrize(
    "text", ["**Nudge.** Only this.", f"Stray words.\n\n{LADDER}", f"{LADDER}\n\n{LADDER}"]
)
def test_a_malformed_ladder_is_refused(editable, text):
    with pytest.raises(CourseError, match="must have three parts"):
        record(load_assignment(with_ladder(editable, text).solution), "practice")
