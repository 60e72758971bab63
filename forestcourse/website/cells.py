"""Arrange a notebook's cells for the book, as their tags ask."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from forestcourse.lab.learner_notebook import split_at_heading
from forestcourse.notebooks import tags_of

# Our tag -> MyST-NB's tag, and the labels of the fold when it is shut and when it is open.
FOLDS = {
    "imports": ("hide-input", "Show the imports", "Hide the imports"),
    "hide-input": ("hide-input", "Show the code", "Hide the code"),
    "claim": ("hide-cell", "Tested", "Tested by these assertions"),
    "quiz": ("remove-input", "", ""),
}
ANSWER_STARTS = '<details class="course-answer"><summary>Show the answer</summary>'
ANSWER_ENDS = "</details>"


def arrange(cells: Iterable[NotebookNode]) -> list[NotebookNode]:
    """The cells with MyST-NB's tags for ours, and each run of answers behind one button."""
    pieces = [piece for cell in cells for piece in _end_answer_at_heading(cell)]
    arranged: list[NotebookNode] = []
    for is_answer, run in groupby(pieces, lambda cell: "answer" in tags_of(cell)):
        folded = [_fold(cell) for cell in run]
        arranged += _behind_a_button(folded) if is_answer else folded
    return arranged


def _fold(cell: NotebookNode) -> NotebookNode:
    tags = tags_of(cell)
    for ours, (theirs, when_shut, when_open) in FOLDS.items():
        if ours in tags:
            cell.metadata.tags = sorted({*tags_of(cell), theirs})
            cell.metadata.mystnb = {"code_prompt_show": when_shut, "code_prompt_hide": when_open}
    return cell


def _end_answer_at_heading(cell: NotebookNode) -> Iterator[NotebookNode]:
    """A new section is no part of the answer, and could not start inside its fold."""
    is_prose_answer = cell.cell_type == "markdown" and "answer" in tags_of(cell)
    answer, rest = split_at_heading(cell.source) if is_prose_answer else (cell.source, "")
    if not rest:
        yield cell
        return
    cell.source = answer.removesuffix("\n")
    if answer.strip():
        yield cell
    yield new_markdown_cell(rest)


def _behind_a_button(answer: list[NotebookNode]) -> list[NotebookNode]:
    """Fold an answer away. Code that opens it stays in view: it is what the reader predicts."""
    question = []
    if answer[0].cell_type == "code" and "hide-input" not in tags_of(answer[0]):
        code = answer[0]
        result = new_code_cell(code.source, outputs=code.outputs)
        result.metadata.tags = ["remove-input"]
        code.outputs = []
        question = [code]
        answer = [result, *answer[1:]]
    return [*question, new_markdown_cell(ANSWER_STARTS), *answer, new_markdown_cell(ANSWER_ENDS)]
