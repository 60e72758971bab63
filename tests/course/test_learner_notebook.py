"""The notebook that a learner opens, made from the repository's."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from forestcourse.lab.learner_notebook import as_written, for_learner
from forestcourse.notebooks import read
from forestcourse.website.outputs import scripts_of
from forestcourse.workspace import BOOK

NOTEBOOKS = sorted([*BOOK.glob("chapters/*.ipynb"), *BOOK.glob("exercises/*.ipynb")])


def sources(notebook):
    return [cell.source for cell in notebook.cells]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_notebook_is_given_unrun_and_loses_none_of_its_text(path):
    original = read(path)
    given = for_learner(original)
    nbformat.validate(given)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in given.cells)
    assert sources(as_written(given)) == sources(original)
    assert for_learner(given) == given


def test_every_quiz_runs_by_itself(capsys):
    cells = [cell for path in NOTEBOOKS for cell in for_learner(read(path)).cells]
    quizzes = [cell for cell in cells if "quiz" in cell.metadata.get("tags", [])]
    for cell in quizzes:
        exec(cell.source, {})
    assert capsys.readouterr().out.count('class="course-quiz"') == len(quizzes) > 0


def test_an_answer_ends_at_a_heading_but_not_at_a_comment_in_code():
    answer = "Seven.\n\n```python\n# so\n```\n\n"
    cell = new_markdown_cell(f"{answer}## Next\n\nOn.", metadata={"tags": ["answer"]})
    given = for_learner(new_notebook(cells=[cell]))
    folded, shown = given.cells[-1].source.split("</details>")
    assert answer in folded
    assert shown == "\n\n## Next\n\nOn."
    assert sources(as_written(given)) == [cell.source]


def test_a_folded_cell_magic_still_comes_first():
    cell = new_code_cell("%%time\n1", metadata={"tags": ["hide-input"]})
    assert for_learner(new_notebook(cells=[cell])).cells[-1].source == "%%time\n1"


def test_a_book_built_in_a_learners_folder_has_the_lesson_as_written(tmp_path):
    original = read(BOOK / "chapters/03-growing-a-tree.ipynb")
    path = tmp_path / "chapters/lesson.ipynb"
    path.parent.mkdir()
    nbformat.write(for_learner(original), path)
    (script,) = scripts_of(path, tmp_path)
    assert sources(script.notebook) == sources(original)
