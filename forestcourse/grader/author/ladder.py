"""Read a task's ladder of hints from the solution notebook."""

import re
from typing import Any

from forestcourse.errors import CourseError
from forestcourse.grader.author.solution import BLOCK, LADDER, SOLUTION_ONLY, solved
from forestcourse.grader.authoring import Assignment
from forestcourse.grader.key import BUNDLED, WORKED_SOLUTION
from forestcourse.notebooks import tags_of

WRITTEN_STEPS = ["Nudge", "Approach", "Outline"]
STEP = re.compile(rf"^\*\*({'|'.join(WRITTEN_STEPS)})\.\*\*\s*", re.M)
LINK_INTO_BOOK = re.compile(r"\[([^]]+)\]\((\.\./chapters/[^)]*|[\w-]+\.ipynb)\)")


def is_public(assignment: Assignment) -> bool:
    """Whether the solution comes with the course, so that showing it gives no secret away."""
    return assignment.path.parent == (BUNDLED / "solutions").resolve()


def ladder_of(assignment: Assignment, name: str, with_solution: bool) -> list[dict[str, str]]:
    """The steps, each a title and Markdown text. Only a public solution is ever among them."""
    source = assignment.solution.locate_(name)[0]
    notes = _markdown_after(assignment, source)
    written = [cell.source for cell in notes if LADDER in tags_of(cell)]
    if not written:
        return []
    before, *parts = STEP.split("\n\n".join(written))
    steps = dict(zip(parts[::2], parts[1::2], strict=True))
    if before.strip() or parts[::2] != WRITTEN_STEPS or not all(map(str.strip, steps.values())):
        raise CourseError(
            f"The ladder of {name} must have three parts, which start with "
            "**Nudge.**, **Approach.** and **Outline.**, in that order."
        )
    if with_solution and is_public(assignment):
        code = f"```python\n{solved(source)}\n```"
        steps[WORKED_SOLUTION] = "\n\n".join([code, *_explanation(notes)])
    return [
        {"title": title, "text": LINK_INTO_BOOK.sub(r"\1", text.strip())}
        for title, text in steps.items()
    ]


def _markdown_after(assignment: Assignment, source: str) -> list[Any]:
    """The Markdown cells between this task's code and the next task's."""
    cells = assignment.solution.notebook_.cells
    start = [cell.source for cell in cells].index(source) + 1
    found = []
    for cell in cells[start:]:
        if cell.cell_type == "code" and BLOCK.search(cell.source):
            break
        if cell.cell_type == "markdown":
            found.append(cell)
    return found


def _explanation(notes: list[Any]) -> list[str]:
    """The worked explanation ends where the text that students get starts again."""
    found = []
    for cell in notes:
        if LADDER in tags_of(cell):
            continue
        if SOLUTION_ONLY not in tags_of(cell):
            break
        found.append(cell.source)
    return found
