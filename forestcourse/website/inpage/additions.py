"""What an assignment's page has that its notebook does not: notes, and each task's ladder."""

from html import escape

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from forestcourse.website.inpage.assignments import Assignment

LOCALLY = 'Use the notebook instead: see <a href="#">“How to run this notebook”</a>, at the top.'
# The page's script puts the toolbar in the place of this note.
STANDBY = (
    '<p class="course-standby course-note">The editors need JavaScript, and a book that is '
    "served (<code>course serve</code>) rather than opened as a file.</p>"
)
NOT_FETCHED = (
    '<p class="course-note">Code cannot run in this copy of the book, because Python for the '
    f"browser could not be fetched when it was built. {LOCALLY}</p>"
)
NOT_YET_FETCHED = (
    '<p class="course-note">The book is still being built. When it is done, reload this page to '
    "edit and run the code.</p>"
)


def add_to_assignment(notebook: NotebookNode, assignment: Assignment) -> None:
    """Tag each code cell with its number, by which the page's script finds it, and add to it."""
    ladders = {task.name: task.ladder for task in assignment.key.tasks}
    remaining = iter([cell for cell in notebook.cells if cell.cell_type == "code"])
    for number, cell in enumerate(assignment.cells):
        # The book adds cells, and a learner's copy puts a comment at the top of some.
        shown = next(one for one in remaining if one.source.endswith(cell.source))
        shown.metadata.tags = [*shown.metadata.get("tags", []), f"inpage-{number}"]
        if cell.task and ladders[cell.task]:
            _insert_after(notebook, shown, _ladder(ladders[cell.task]))
        if assignment.needs:
            continue
        if cell.role in ("experiment", "elsewhere") and _only_waits(shown):
            shown.outputs = []
        if cell.role == "elsewhere":
            _insert_after(notebook, shown, needs_note("This cell", cell.needs))


def _only_waits(cell: NotebookNode) -> bool:
    """Whether the output is the checker's "Run this cell again once…", and not somebody's own."""
    return all(one.get("text", "").startswith("Run this cell again") for one in cell.outputs)


def _insert_after(notebook: NotebookNode, cell: NotebookNode, markdown: str) -> None:
    position = next(at for at, other in enumerate(notebook.cells) if other is cell)
    notebook.cells.insert(position + 1, new_markdown_cell(markdown))


def needs_note(subject: str, packages: list[str]) -> str:
    *others, last = map(escape, packages)
    names = f"{', '.join(others)} and {last}" if others else last
    lacking = f"{subject} needs {names}, which the page cannot run."
    return f'<p class="course-note">{lacking} {LOCALLY}</p>'


def _ladder(steps: list[dict[str, str]]) -> str:
    """Each step is folded inside the one before it, so they open in order, and with no script."""
    parts = ['<div class="course-ladder">']
    for number, step in enumerate(steps, 1):
        title = f"Hint {number} of {len(steps)}: {escape(step['title'].lower())}"
        parts += [f"<details><summary>{'Stuck? ' * (number == 1)}{title}</summary>", step["text"]]
    parts.append("</details>" * len(steps) + "</div>")
    return "\n\n".join(parts)
