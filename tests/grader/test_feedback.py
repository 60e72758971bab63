"""Which words and which hint an attempt gets."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from forestcourse.grader.author.recording import asker, record
from forestcourse.grader.author.solution import blanked, solved
from forestcourse.grader.authoring import load_assignment
from forestcourse.grader.mark.marking import mark_task
from forestcourse.grader.mark.text_report import in_full

MODEL = """class Model:
    def fit(self, x):
        ### BEGIN SOLUTION
        self.top = max(x, default=0)
        return self
        ### END SOLUTION

    def predict(self):
        ### BEGIN SOLUTION
        return self.top
        ### END SOLUTION"""

GUESS = """def guess(x):
    ### BEGIN SOLUTION
    return x
    ### END SOLUTION"""

CHECKS = """
from forestcourse.grader.authoring import Assignment, Clue, Scale, case

assignment = Assignment(__file__)

def facts(work, case):
    model = work.Model()
    return {"fit returns self": model.fit(case.x) is model, "prediction": model.predict()}

@assignment.task(probe=facts, hint="Think again.")
def Model(rng):
    yield from (case(x=[1, 2]), case(x=[3, 2, 1]))

Model.wrong("Too far.", "max(x, default=0)", "np.array(x)[7]")
Model.wrong("Not a number.", "max(x, default=0)", "int('top')")

def miss(result, case):
    return {"side": "low" if result < case.x else "high", "miss": abs(result - case.x)}

@assignment.task(measure=miss, expect=lambda case: {"side": Clue(), "miss": Scale(10, 2)})
def guess(rng):
    yield case(x=100)

guess.wrong("Aim higher.", "return x", "return x - 7")
guess.wrong("Aim lower.", "return x", "return x + 7")
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    path = tmp_path_factory.mktemp("solutions") / "words.ipynb"
    cells = [new_markdown_cell("# Words"), new_code_cell("import numpy as np")]
    for source in (MODEL, GUESS):
        cells += [new_markdown_cell("## A task (4 points)"), new_code_cell(source)]
    nbformat.write(new_notebook(cells=cells), path)
    path.with_suffix(".py").write_text(CHECKS)
    assignment = load_assignment(path)
    key = record(assignment, "seed")
    tasks = {task.name: task for task in key.tasks}
    return lambda name, cell: mark_task(key, tasks[name], asker(assignment, cell))


def test_a_probes_facts_are_named(mark):
    report = in_full(mark("Model", solved(MODEL).replace("return self\n", "\n")))
    assert "Looking at  fit returns self\n  Expected    True\n  Yours       False" in report
    assert "is not yet: fit returns self. Think again." in " ".join(report.split())


@pytest.mark.parametrize(
    ("body", "method"), [("return self\n", "fit"), ("return self.top", "predict")]
)
def test_a_partly_written_class_is_told_what_is_left(mark, body, method):
    report = in_full(mark("Model", solved(MODEL).replace(body, "raise NotImplementedError\n")))
    assert "partly written, 0 of 4" in report and f"Still to be written: {method}." in report


def test_a_class_as_handed_out_is_not_attempted(mark):
    assert mark("Model", blanked(MODEL)).status == "not attempted"


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        ("np.array(x)[len(x)]", "Too far."),
        ("[].pop()", ""),
        ("int('most')", "Not a number."),
        ("np.ones(2) + np.ones(3)", ""),
    ],
)
def test_an_error_gets_a_known_hint_only_from_the_same_kind_of_error(mark, code, hint):
    result = mark("Model", solved(MODEL).replace("max(x, default=0)", code))
    assert (result.status, result.hint if result.recognised else "") == ("error", hint)


@pytest.mark.parametrize(
    ("shift", "score", "hint"),
    [(-1, 4, ""), (-4, 3, "Aim higher."), (6, 2, "Aim lower."), (50, 0, "Aim lower.")],
)
def test_a_clue_chooses_the_hint_and_costs_nothing(mark, shift, score, hint):
    result = mark("guess", f"def guess(x): return x + {shift}")
    assert (result.score, result.hint) == (score, hint)
    assert "side" not in in_full(result)
