"""Headings, written questions, data files, and what must never reach a student."""

import json
import zipfile

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from forestcourse.cli import main
from forestcourse.errors import CourseError
from forestcourse.grader.author.handout import student_notebook
from forestcourse.grader.authoring import load_assignment
from forestcourse.grader.classroom.answers import NOT_FOUND, written_answers
from forestcourse.grader.classroom.catalogue import Catalogue

HIDDEN = "### BEGIN HIDDEN TESTS\nassert mean([41, 43]) == 42\n### END HIDDEN TESTS"


def handout(tiny):
    return [cell.source for cell in student_notebook(load_assignment(tiny.solution)).cells]


@pytest.mark.parametrize(
    "heading",
    [
        "## The spread (2 marks)",
        "## The spread [2 points]",
        "## The spread",
        "**Spread (2 points)**",
    ],
)
def test_a_mistyped_heading_is_an_error(editable, heading):
    editable.edit(".ipynb", "## The spread (2 points)", heading)
    with pytest.raises(CourseError, match=r"\(N points\)"):
        Catalogue(editable.folder).scheme("tiny")


def test_a_task_cannot_take_a_written_questions_points(editable):
    editable.edit(".ipynb", "## The spread (2 points)", "## The why (3 points)\\n## The spread")
    with pytest.raises(CourseError, match="heading of its own"):
        Catalogue(editable.folder).scheme("tiny")


@pytest.mark.parametrize("after", ["", "\n\n## Well done"])
def test_a_heading_with_no_code_is_a_written_question(editable, after):
    editable.edit(".ipynb", "# Tiny", "# Tiny (10 points)")
    editable.add_cells(new_markdown_cell(f"## Explain (3 points)\n\nWhy?{after}"))
    scheme = Catalogue(editable.folder).scheme("tiny")
    assert (scheme.questions, scheme.points) == ({"Explain": 3}, 10)
    text = "\n\n".join(handout(editable))
    assert text.endswith(f"Why?\n\n*Write your answer here.*{after}")


def test_an_answer_is_found_wherever_it_was_typed(editable):
    editable.ask_why()
    editable.add_cells(new_markdown_cell("## Your score"), new_code_cell("check()"))
    cells = load_assignment(editable.solution).solution.shared_cells_
    *before, question, last, check = handout(editable)
    typed = question.replace("*Write your answer here.*", "# Mine\nThey cancel.")
    for text, answer in [
        ([question, last, check], ""),
        ([typed, last, check, "Thanks!"], "# Mine\nThey cancel."),
        ([question, "They cancel.", "print(1)", check], "They cancel.\n\nprint(1)"),
        (["They cancel.", last], NOT_FOUND),
    ]:
        assert written_answers(cells, before + text) == {"Why": answer}


def test_hidden_tests_that_do_not_pair_up_are_an_error(editable):
    editable.add_cells(new_code_cell(HIDDEN.replace("END HIDDEN TESTS", "END")))
    with pytest.raises(CourseError, match="do not pair up"):
        handout(editable)


@pytest.mark.parametrize(
    "metadata", [{"nbgrader": {"solution": True}}, {"tags": ["Solution"]}, {"tags": ["solutions"]}]
)
def test_a_cell_that_was_meant_to_be_private_is_not_handed_out(editable, metadata):
    editable.add_cells(new_markdown_cell("The errors cancel.", metadata=metadata))
    with pytest.raises(CourseError, match="The errors cancel"):
        handout(editable)


def test_a_picture_pasted_into_a_model_answer_is_not_handed_out(editable):
    answer = "### BEGIN SOLUTION\n![](attachment:answer.png)\n### END SOLUTION"
    cell = new_markdown_cell(f"## Draw (1 point)\n\n![](attachment:the%20data.png)\n\n{answer}")
    cell.attachments = {name: {"image/png": "AA=="} for name in ("the data.png", "answer.png")}
    editable.add_cells(cell)
    notebook = student_notebook(load_assignment(editable.solution))
    assert list(notebook.cells[-1].attachments) == ["the data.png"]


def test_a_pack_has_the_data_and_no_secret(editable, tmp_path, capsys):
    tiny = editable
    tiny.ask_why()
    tiny.add_cells(new_code_cell(f"assert mean([1]) == 1\n{HIDDEN}"))
    tiny.write(tiny.solution.parent, {"data/one.csv": b"1", "held out.csv": b"secret"})
    reads = "sum(x) * int(open('data/one.csv').read())"
    tiny.edit(".ipynb", "= sum(x)", f"= {reads}")
    tiny.edit(".py", 'answer("guess")', 'answer("guess", feedback=False)')
    tiny.edit(".py", "guess.wrong", "# guess.wrong")
    tiny.edit(".ipynb", 'check(\\"guess\\")', "pass")
    release = ["release", str(tmp_path / "pack"), "--assignments", str(tiny.folder)]
    assert main(release) == 1 and "files=[...]" in capsys.readouterr().err

    tiny.edit(".py", "Assignment(__file__)", "Assignment(__file__, files=['data/one.csv'])")
    assert main(release) == 0
    assert "for: The guess (4), Why (3)." in capsys.readouterr().out
    pack = {p.name: p for p in (tmp_path / "pack").rglob("*") if p.is_file()}
    (wheel,) = [name for name in pack if name.endswith(".whl")]
    assert pack.keys() == {"tiny.ipynb", "tiny.json", "one.csv", "README.md", wheel}
    assert not [n for n in zipfile.ZipFile(pack[wheel]).namelist() if "solutions/" in n]
    assert f"%pip install --quiet {wheel} scikit-learn==" in pack["README.md"].read_text()
    text = pack["tiny.ipynb"].read_text()
    assert "mean([1])" in text and "41, 43" not in text and "Errors cancel" not in text
    tasks = json.loads(pack["tiny.json"].read_text())["tasks"]
    assert [task["name"] for task in tasks] == ["mean", "spread"]

    work = tiny.answered("So.", mean=f"def mean(x): return {reads} / len(x)")
    tiny.write(tmp_path / "pack", {"tiny.ipynb": work})
    assert main(["check", str(pack["tiny.ipynb"])]) == 0
    assert "Total: 3 of 3 points\nMore points" in capsys.readouterr().out
    source = tiny.write(tmp_path / "in", {"ana/a.ipynb": work, "ana/data/one.csv": b"2"})
    assert tiny.grade(source, tmp_path / "out", "--no-sandbox") == 0
    assert [row["score"] for row in tiny.rows(tmp_path / "out/tasks.csv")] == ["1", "2", "4", ""]
