"""Turn a notebook of the repository into the one that a learner opens, and back."""

from copy import deepcopy

from markdown_it import MarkdownIt
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from forestcourse.notebooks import tags_of

HOW_TO_RUN_TAG = "how-to-run"
HOW_TO_RUN = """\
> **This lesson is waiting for you to run it.** Click the very first cell, then press \
**Shift+Enter** again and again as you read. Each press runs one cell and moves to the next, and \
the results, figures and quizzes appear as you go. A grey line that starts with `#` is folded \
code: run it like any other cell, or click it to look inside.
>
> Coming back, or stopped by a `NameError`? Click the cell that you have reached, and choose \
**Run ▸ Run All Above Selected Cell** in the menu."""

# JupyterLab shows the first line of a folded cell, so that line must give nothing away.
# A quiz brings its own import, and so runs before any other cell has.
FOLD_OPENINGS = {
    "quiz": "# A quiz. Run this cell to see the question.\nfrom forestcourse import quiz\n\n",
    "claim": "# Tests of what the text says. They print nothing when they pass.\n",
    "imports": "# The imports. Run this cell first.\n",
    "hide-input": "# Run this cell to see what it shows. You need not read its code.\n",
}
ANSWER_STARTS = "<details><summary><b>Show the answer</b></summary>\n\n"
ANSWER_ENDS = "\n\n</details>"


def for_learner(notebook: NotebookNode) -> NotebookNode:
    """A copy that has not been run, says how to run it, and keeps its answers folded."""
    notebook = as_written(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
            _fold_code(cell)
        elif cell.cell_type == "markdown" and "answer" in tags_of(cell):
            answer, rest = split_at_heading(cell.source)
            if answer.strip():
                cell.source = f"{ANSWER_STARTS}{answer}{ANSWER_ENDS}\n\n{rest}"
    is_assignment = "assignment" in notebook.metadata.get("forestcourse", {})
    if not is_assignment:  # whose opening has instructions of its own
        note = new_markdown_cell(HOW_TO_RUN, metadata={"tags": [HOW_TO_RUN_TAG]})
        note.id = HOW_TO_RUN_TAG
        notebook.cells.insert(0, note)
    return notebook


def as_written(notebook: NotebookNode) -> NotebookNode:
    """A copy without the text that `for_learner` adds, for a book built from a learner's folder."""
    notebook = deepcopy(notebook)
    notebook.cells = [cell for cell in notebook.cells if HOW_TO_RUN_TAG not in tags_of(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = cell.source.removeprefix(_fold_opening(cell))
        elif cell.source.startswith(ANSWER_STARTS):
            answer, _, rest = cell.source.removeprefix(ANSWER_STARTS).rpartition(ANSWER_ENDS)
            cell.source = answer + rest.removeprefix("\n\n")
    return notebook


def split_at_heading(markdown: str) -> tuple[str, str]:
    """The text before the first heading, and the rest. A new section is no part of an answer."""
    lines = markdown.splitlines(keepends=True)
    tokens = MarkdownIt().parse(markdown)
    headings = [token.map[0] for token in tokens if token.type == "heading_open" and token.map]
    first = min(headings, default=len(lines))
    return "".join(lines[:first]), "".join(lines[first:])


def _fold_opening(cell: NotebookNode) -> str:
    return next((text for tag, text in FOLD_OPENINGS.items() if tag in tags_of(cell)), "")


def _fold_code(cell: NotebookNode) -> None:
    opening = _fold_opening(cell)
    if not opening:
        return
    cell.metadata.jupyter = {"source_hidden": True}
    if not cell.source.startswith("%%"):  # a cell magic has to come first
        cell.source = opening + cell.source
