"""Sort the cells of an uploaded notebook into answers to tasks, and the learner's other code."""

from base64 import b64decode
from io import BytesIO
from pathlib import Path
from typing import Any

from forestcourse.grader.key import practice_keys, read_key
from forestcourse.grader.mark.notebook_file import Unusable, identify, read_work
from forestcourse.grader.run.cells import defines
from forestcourse.website.inpage.roles import role_of


def take_apart(assignment: str, cells: list[dict[str, Any]], content: str) -> dict[str, Any]:
    """`cells` are the book's own, and `content` is the file in base 64."""
    keys = practice_keys(Path.cwd())
    try:
        work = read_work(BytesIO(b64decode(content)))
        name = work.assignment or identify(
            work, keys, lambda name: [task.name for task in read_key(keys[name]).tasks]
        )
    except Unusable as problem:
        return {"problem": str(problem)}
    if name != assignment:
        return {"problem": f"It is the notebook of {name[:80]}, and this page is {assignment}."}
    return sort_cells([source.replace("\r\n", "\n") for source in work.cells], cells)


def sort_cells(sources: list[str], cells: list[dict[str, Any]]) -> dict[str, Any]:
    """Cells that are as they were handed out hold no work, and so replace nothing."""
    handed_out = {cell["source"].strip() for cell in cells}
    tasks = [cell["task"] for cell in cells if cell["task"]]
    answers: dict[str, list[str]] = {}
    extras = []
    for source in sources:
        if source.strip() in {"", *handed_out} or role_of(source) in ("check", "total"):
            continue
        if defined := [task for task in tasks if defines(source, task)]:
            # Under the last of its tasks, so that no blank cell further down undoes it.
            *others, last = defined
            answers.setdefault(last, []).append(source)
            for other in others:
                answers.setdefault(other, []).append(f"# See the cell of {last}.")
        else:
            extras.append(source)
    joined = {task: "\n\n\n".join(parts) for task, parts in answers.items()}
    return {"tasks": joined, "extras": extras}
