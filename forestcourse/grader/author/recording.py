"""Record a key: draw inputs from a seed, and note what the reference and each mistake return."""

import hashlib
import json
from collections.abc import Callable
from typing import Any

import numpy as np

from forestcourse.errors import CourseError
from forestcourse.grader.author.ladder import ladder_of
from forestcourse.grader.author.publishing import public_code
from forestcourse.grader.author.solution import blanked, solved
from forestcourse.grader.authoring import Assignment, Task
from forestcourse.grader.key import Key, TaskKey, fresh_case
from forestcourse.grader.mark.marking import mark_reply, measured
from forestcourse.grader.mark.patterns import seal
from forestcourse.grader.mark.plain import decode, encode, plain
from forestcourse.grader.run.attempt import Message, attempt, request_for
from forestcourse.grader.run.cells import parse_cell
from forestcourse.grader.run.history import DEFINITIONS


def record(
    assignment: Assignment, seed: str, with_hints: bool = True, with_solutions: bool = False
) -> Key:
    tasks = assignment.tasks.values()
    public = [f for t in tasks for f in (t.probe, t.measure, t.stand_in, t.arguments) if f]
    title = assignment.solution.shared_cells_[0].source.partition("\n")[0].lstrip("# ")
    key = Key(assignment.name, title, fingerprint(assignment), public_code(assignment, public), [])
    for task in tasks:
        entry = _describe(assignment, task)
        key.tasks.append(entry)
        _record_expected(assignment, task, key, entry, seed)
        if with_hints:
            entry.ladder = ladder_of(assignment, task.name, with_solutions)
            _record_mistakes(assignment, task, key, entry)
            _record_traits(task, entry)
    return key


def fingerprint(assignment: Assignment) -> str:
    """Changes whenever the checks, the reference code, a task's heading or its ladder do."""
    solution = assignment.solution
    sources: list[Any] = [
        assignment.path.read_text(encoding="utf-8"),
        [cell.source for cell in solution.shared_cells_ if cell.cell_type == "code"],
        [solution.locate_(name) for name in assignment.tasks],
    ]
    for name in assignment.tasks:
        sources.extend(ladder_of(assignment, name, with_solution=True))
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def asker(assignment: Assignment, cell: str) -> Callable[[Message], Message]:
    """Puts requests to the solution notebook with one of its cells rewritten."""

    def ask(request: Message) -> Message:
        with assignment.solution.replaced_(cell) as notebook:
            return attempt(notebook, request)

    return ask


def _describe(assignment: Assignment, task: Task) -> TaskKey:
    source, title, points = assignment.solution.locate_(task.name)
    stand_ins = {}
    for name in task.uses:
        stand_in = getattr(assignment.tasks.get(name), "stand_in", None)
        if stand_in is None:
            raise CourseError(f"{task.name} uses {name}, which must be a task with a stand_in.")
        stand_ins[name] = stand_in.__name__
    return TaskKey(
        name=task.name,
        title=title,
        points=points,
        is_answer=task.decimals is not None,
        seconds=task.seconds,
        tolerance=task.tolerance,
        hint=task.hint,
        allow=list(task.allow),
        forbid=list(task.forbid),
        probe=task.probe.__name__ if task.probe else None,
        measure=task.measure.__name__ if task.measure else None,
        stand_ins=stand_ins,
        own_names=_own_names(task, source),
        entry_hints=task.entry_hints,
        too_slow=task.too_slow,
        arguments=task.arguments.__name__ if task.arguments else None,
    )


def _own_names(task: Task, source: str) -> list[str]:
    statements = parse_cell(blanked(source), "starter")
    return sorted({task.name, *(one.name for one in statements if isinstance(one, DEFINITIONS))})


def _record_expected(
    assignment: Assignment, task: Task, key: Key, entry: TaskKey, seed: str
) -> None:
    # A hash, so that the inputs which a learner's code sees do not give the seed away.
    stream = hashlib.sha256(f"{seed} {assignment.name} {task.name}".encode()).digest()
    rng = np.random.default_rng(list(stream))
    cases = [{name: encode(value) for name, value in case.items()} for case in task.cases(rng)]
    if not cases:
        raise CourseError(f"{task.name} yields no cases.")
    entry.cases = sorted(cases, key=_size)
    if task.expect:
        entry.expected = [encode(plain(task.expect(fresh_case(case)))) for case in entry.cases]
        return
    reply = attempt(assignment.solution.namespace_, request_for(key, entry, with_stand_ins=False))
    for index, outcome in enumerate(reply.get("outcomes", [reply])):
        if "value" not in outcome:
            raise CourseError(f"The reference {task.name} gave no result: {outcome}")
        expected = measured(key, entry, index, decode(outcome["value"]))
        entry.expected.append(
            encode(seal(expected, task.decimals or 0) if entry.is_answer else expected)
        )


def _size(data: Any) -> int:
    if isinstance(data, dict):
        data = list(data.values())
    return sum(map(_size, data)) if isinstance(data, list) else 1


def _record_mistakes(assignment: Assignment, task: Task, key: Key, entry: TaskKey) -> None:
    request = request_for(key, entry, with_stand_ins=False)

    def reply(cell: str) -> Message:
        return asker(assignment, cell)(request)

    def symptoms(reply: Message) -> list[str]:
        return mark_reply(key, entry, reply).symptoms

    source, _, _ = assignment.solution.locate_(task.name)
    entry.mistakes = {
        mistake.note: symptoms(reply(mistake.cell(task.name, solved(source))))
        for mistake in task.mistakes
    }
    handed_out = reply(blanked(source))
    entry.untouched = symptoms(handed_out)
    entry.unwritten = handed_out.get("unwritten", [])
    entry.starters = [handed_out["digest"], *task.old_starters] if "digest" in handed_out else []


def _record_traits(task: Task, entry: TaskKey) -> None:
    cases = [fresh_case(case) for case in entry.cases]
    for description, test in task.traits.items():
        entry.traits[description] = [index for index, case in enumerate(cases) if test(case)]
