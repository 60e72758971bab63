"""What an instructor is told about checks that cannot be trusted, and the documented example."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from forestcourse.cli import main
from forestcourse.errors import CourseError
from forestcourse.grader.author.audit import faults
from forestcourse.grader.author.handout import hand_out
from forestcourse.grader.author.recording import record
from forestcourse.grader.author.solution import blanked
from forestcourse.grader.authoring import load_assignment
from forestcourse.grader.mark.marking import mark_reply
from forestcourse.grader.mark.plain import decode
from forestcourse.grader.run.attempt import request_for

GUIDE = Path(__file__).parents[2] / "docs" / "writing-an-assignment.md"


def edited(tiny, old, new):
    checks = tiny.solution.with_suffix(".py")
    assert old in checks.read_text()
    checks.write_text(checks.read_text().replace(old, new))
    return load_assignment(checks)


def test_the_example_in_the_guide_works(tmp_path, capsys):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", GUIDE.read_text("utf-8"), re.S | re.M)
    make = {"python": new_code_cell, "markdown": new_markdown_cell}
    solution = tmp_path / "solutions" / "stumps.ipynb"
    solution.parent.mkdir()
    nbformat.write(new_notebook(cells=[make[kind](text) for kind, text in blocks[1:5]]), solution)
    solution.with_suffix(".py").write_text(blocks[5][1])
    assert main(["generate", str(solution), "--seeds", "3"]) == 0
    assert "not attempted" in (tmp_path / "stumps.ipynb").read_text("utf-8")
    assert main(["check", str(solution)]) == 0
    assert "Total: 2 of 2 points" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('" // len")', '" / 1 / len")', "should be told 'Do not round down.'"),
        ('" / len", " // len"', '" / len(x)", " + 0"', "should be told 'Do not round down.'"),
        ('mean.wrong("Do not', 'mean.right("Do not', "A right solution, 'Do not round down.'"),
        ('spread.wrong("Measure', "# ", "at least two wrong solutions"),
        ('uses=["mean"], ', "", "With the other tasks untouched"),
    ],
)
def test_weak_checks_are_reported(editable, old, new, complaint):
    assignment = edited(editable, old, new)
    assert complaint in "\n".join(faults(assignment, record(assignment, "seed")))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("statistics.fmean", "assignment.solution.mean", "cannot use the solution"),
        ("stand_in=library_mean", "stand_in=lambda x: 1", "must be a named function"),
        ("stand_in=library_mean, ", "", "must be a task with a stand_in"),
        ('"abs("', '"fabs("', "is in the solution 0 times"),
        ('answer("guess")', 'answer("other")', "defines other and has solution markers"),
    ],
)
def test_mistakes_in_the_checks_are_explained(editable, old, new, complaint):
    with pytest.raises(CourseError, match=complaint):
        record(edited(editable, old, new), "seed")


@pytest.mark.parametrize(
    "source",
    [
        "### BEGIN SOLUTION\nx = 1",
        "x = 1\n### END SOLUTION",
        "## begin solution\nx = 1\n## end solution",
        "### BEGIN SOLUTION\nx = 1\n### BEGIN SOLUTION\ny = 1\n### END SOLUTION",
    ],
)
def test_a_mistyped_marker_cannot_leak_a_solution(source):
    with pytest.raises(CourseError, match="do not pair up"):
        blanked(source)


def test_a_blank_line_of_starter_code_is_handed_out_empty():
    lines = ["### BEGIN SOLUTION", "x = 1", "### STARTER", "# x = 0", "#", "# y = x"]
    source = "if True:" + "".join(f"\n    {line}" for line in [*lines, "### END SOLUTION"])
    assert blanked(source) == "if True:\n    x = 0\n\n    y = x"


def test_generating_again_never_overwrites_work(editable):
    assignment = load_assignment(editable.solution)
    key = record(assignment, "seed")
    path = hand_out(assignment, key, editable.folder)
    hand_out(assignment, key, editable.folder)
    path.write_text(path.read_text().replace("raise NotImplementedError", "return 'mine'"))
    with pytest.raises(CourseError, match="has been edited"):
        hand_out(assignment, key, editable.folder)
    assert "mine" in path.read_text()


def test_a_scale_gives_partial_credit_from_facts_that_the_learner_never_sees(editable):
    scored = """
from forestcourse.grader.authoring import Scale

def share(result, case):
    return {"share": result / case._whole}

@assignment.task(measure=share, expect=lambda case: {"share": Scale(0.5, 0.9)})
def spread(rng):
    yield case(x=[1.0], _whole=1000)
"""
    old = '@assignment.task(uses=["mean"], seconds=1)\ndef spread(rng):\n    return lists(rng)'
    key = record(edited(editable, old, scored), "seed")
    task = key.tasks[1]
    assert request_for(key, task, with_stand_ins=False)["cases"] == [{"x": [1.0]}]
    replies = [{"outcomes": [{"value": value}]} for value in (400, 600, 700, 950, "text")]
    assert [mark_reply(key, task, reply).score for reply in replies] == [0, 0.5, 1, 2, 0]


@pytest.mark.parametrize(
    "reply",
    [{}, {"outcomes": []}, {"outcomes": 3}, {"outcomes": [{}]}, {"score": 1}, {"cell_error": 1}],
)
def test_a_malformed_reply_scores_nothing(tiny, reply):
    key = record(load_assignment(tiny.solution), "seed")
    assert mark_reply(key, key.tasks[0], reply).score == 0


def test_every_case_must_be_answered(tiny):
    key = record(load_assignment(tiny.solution), "seed")
    outcomes = [{"value": decode(value)} for value in key.tasks[0].expected]
    assert mark_reply(key, key.tasks[0], {"outcomes": outcomes}).score == 1
    assert mark_reply(key, key.tasks[0], {"outcomes": outcomes[:-1]}).score == 0
