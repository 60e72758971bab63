"""Show one step of a task's ladder of hints in a notebook."""

import sys

from forestcourse.errors import CourseError
from forestcourse.grader.key import WORKED_SOLUTION, TaskKey


def next_step(task: TaskKey, last_shown: int) -> int:
    """Asking again climbs a step, but a cell run once too often never shows the solution."""
    hints = [step for step in task.ladder if step["title"] != WORKED_SOLUTION]
    return min(last_shown + 1, len(hints))


def step_as_markdown(task: TaskKey, number: int) -> str:
    """Step `number`, counted from 1, and how to get the one after it."""
    count = len(task.ladder)
    if number not in range(1, count + 1):
        raise CourseError(f"The hints for {task.name} are numbered 1 to {count}, not {number!r}.")
    step = task.ladder[int(number) - 1]
    parts = [f"**{step['title']}** (hint {number} of {count} for `{task.name}`)", step["text"]]
    if number < count:
        following = task.ladder[int(number)]["title"].lower()
        parts.append(f'For the {following}, run `check.hint("{task.name}", {number + 1})`.')
    elif step["title"] != WORKED_SOLUTION:
        parts.append("That is the last hint: this copy has no worked solution.")
    return "\n\n".join(parts)


def display_markdown(text: str) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and ipython.get_ipython():
        ipython.display.display({"text/markdown": text, "text/plain": text}, raw=True)
    else:
        print(text)
