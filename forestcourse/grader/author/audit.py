"""Test an assignment's checks against its own right and wrong solutions."""

from collections.abc import Iterable, Iterator

from forestcourse.errors import CourseError
from forestcourse.grader.author.recording import asker, record
from forestcourse.grader.author.solution import blanked, solved
from forestcourse.grader.authoring import Assignment, Variant
from forestcourse.grader.key import Key, TaskKey
from forestcourse.grader.mark.marking import PASSED, UNTOUCHED, Mark, mark_reply, mark_task
from forestcourse.grader.mark.text_report import in_full
from forestcourse.grader.run.attempt import request_for


def faults(assignment: Assignment, key: Key) -> Iterator[str]:
    """Every way in which the key would mark somebody unfairly."""
    for entry in key.tasks:
        yield from _unfair_to_right_work(assignment, key, entry)
        yield from _too_kind_to_wrong_work(assignment, key, entry)
        yield from _blocked_by_other_tasks(assignment, key, entry)


def faults_on_seed(assignment: Assignment, seed: str) -> Iterator[str]:
    """Right solutions that lose points, and wrong ones that lose none, on inputs drawn afresh."""
    key = record(assignment, seed, with_hints=False)
    for entry in key.tasks:
        yield from _unfair_to_right_work(assignment, key, entry)
        source = assignment.solution.locate_(entry.name)[0]
        cells = {m.note: m.cell(entry.name, solved(source)) for m in _mistakes(assignment, entry)}
        for note, cell in {**cells, "as handed out": blanked(source)}.items():
            if _mark(assignment, key, entry, cell).status == PASSED:
                yield f"A wrong {entry.name} ({note!r}) gets full marks on the seed {seed!r}."


def require_fair(assignment: Assignment, found: Iterable[str]) -> None:
    if report := "\n\n".join(found):
        raise CourseError(f"The checks of {assignment.name} need work.\n\n{report}")


def _mistakes(assignment: Assignment, entry: TaskKey) -> list[Variant]:
    return assignment.tasks[entry.name].mistakes


def _mark(assignment: Assignment, key: Key, entry: TaskKey, cell: str) -> Mark:
    reply = asker(assignment, cell)(request_for(key, entry, with_stand_ins=False))
    return mark_reply(key, entry, reply)


def _unfair_to_right_work(assignment: Assignment, key: Key, entry: TaskKey) -> Iterator[str]:
    reference = solved(assignment.solution.locate_(entry.name)[0])
    cells = {"the reference": reference}
    for variant in assignment.tasks[entry.name].alternatives:
        cells[repr(variant.note)] = variant.cell(entry.name, reference)
    for note, cell in cells.items():
        if (mark := _mark(assignment, key, entry, cell)).status != PASSED:
            yield f"A right solution, {note}, loses points:\n{in_full(mark)}"


def _too_kind_to_wrong_work(assignment: Assignment, key: Key, entry: TaskKey) -> Iterator[str]:
    source = assignment.solution.locate_(entry.name)[0]
    mistakes = _mistakes(assignment, entry)
    fewest = 2 if assignment.tasks[entry.name].feedback else 0
    if len({mistake.note for mistake in mistakes}) < max(fewest, len(mistakes)):
        yield f"{entry.name} needs at least two wrong solutions, each with a hint of its own."
    for mistake in mistakes:
        mark = _mark(assignment, key, entry, mistake.cell(entry.name, solved(source)))
        if mark.score == mark.points or mark.hint != mistake.note:
            yield f"A wrong solution should be told {mistake.note!r}, but gets:\n{in_full(mark)}"
    if (mark := _mark(assignment, key, entry, blanked(source))).status != UNTOUCHED:
        yield f"The cell as handed out should count as not attempted, but gets:\n{in_full(mark)}"


def _blocked_by_other_tasks(assignment: Assignment, key: Key, entry: TaskKey) -> Iterator[str]:
    sources = {name: assignment.solution.locate_(name)[0] for name in assignment.tasks}
    cells = [text if name == entry.name else blanked(text) for name, text in sources.items()]
    mark = mark_task(key, entry, asker(assignment, "\n".join(cells)))
    if mark.status != PASSED:
        yield f"With the other tasks untouched (see `uses`), a right one gets:\n{in_full(mark)}"
