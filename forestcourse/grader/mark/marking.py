"""Turn the reply from a learner's code into points and feedback. No learner's code runs here."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from forestcourse.grader.key import Key, TaskKey, fresh_case, public_functions
from forestcourse.grader.mark import wording
from forestcourse.grader.mark.patterns import Clue, differences
from forestcourse.grader.mark.plain import decode, plain
from forestcourse.grader.run.attempt import Message, request_for
from forestcourse.grader.run.timelimit import OutOfTime, within

Ask = Callable[[Message], Message]  # carries a request to the learner's code, wherever that runs

PASSED, PARTLY, WRONG, ERROR = "passed", "partly right", "wrong", "error"
UNTOUCHED, BORROWED, STOPPED = "not attempted", "uses a library", "did not finish"
PARTLY_WRITTEN = "partly written"
DIFFERENCES_PER_CASE = 6
WORDS_PER_ERROR = 6
RUNAWAY = (OutOfTime.__name__, MemoryError.__name__)


@dataclass
class Mark:
    task: str
    title: str
    points: float
    score: float
    status: str
    details: list[tuple[str, str]] = field(default_factory=list)  # label, text
    hint: str = ""
    recognised: bool = False  # whether the hint is that of a known mistake
    symptoms: set[str] = field(default_factory=set, repr=False)


@dataclass
class _Failure:
    case: int
    status: str
    details: list[tuple[str, str]]
    symptoms: list[str]
    credit: float | None = None


def mark_task(key: Key, task: TaskKey, ask: Ask) -> Mark:
    """Mark a task. If it fails, try again with working stand-ins for the tasks that it uses."""
    reply = ask(request_for(key, task, with_stand_ins=False))
    mark = mark_reply(key, task, reply)
    if mark.status == PASSED or not task.stand_ins or _own_stub(task, mark, reply):
        return mark
    second = mark_reply(key, task, ask(request_for(key, task, with_stand_ins=True)))
    if second.score > mark.score:
        second.details += wording.stood_in(list(task.stand_ins))
    return second if second.score >= mark.score else mark


def _own_stub(task: TaskKey, mark: Mark, reply: Message) -> bool:
    """Whether the task itself is untouched, not merely one that it calls."""
    if mark.status != UNTOUCHED:
        return False
    places = [str(outcome.get("function")) for outcome in reply.get("outcomes", [])]
    return not any(place.partition(".")[0] in task.stand_ins for place in places)


def mark_reply(key: Key, task: TaskKey, reply: Message) -> Mark:
    mark = Mark(task.name, task.title, task.points, 0.0, WRONG)
    try:
        within(task.seconds + 10, lambda: _fill_in(mark, key, task, reply))
    except (Exception, OutOfTime):  # the reply comes from the learner's process: it may be anything
        mark.score, mark.status = 0.0, WRONG
        mark.details = [("Problem", "The result could not be read. Compare it with the contract.")]
    return mark


def _fill_in(mark: Mark, key: Key, task: TaskKey, reply: Message) -> None:
    if "outcomes" not in reply:
        mark.status, mark.details = _without_outcomes(task, reply)
        return
    outcomes = reply["outcomes"][: len(task.cases)]
    if all(_is_blank(outcome) for outcome in outcomes) and outcomes:
        mark.status = UNTOUCHED
        if (unwritten := reply.get("unwritten")) and set(unwritten) != set(task.unwritten):
            mark.status, mark.details = PARTLY_WRITTEN, wording.unwritten(unwritten)
        return
    failures = [f for i, one in enumerate(outcomes) if (f := _failure(key, task, i, one))]
    if not failures:
        if len(outcomes) < len(task.cases):
            raise ValueError("some cases have no outcome")
        mark.score, mark.status = task.points, PASSED
        return

    first = next((failure for failure in failures if failure.credit is None), None)
    if first is None:
        first = failures[0]
        lost = sum(1 - (failure.credit or 0) for failure in failures) / len(task.cases)
        mark.score = min(round(task.points * (1 - lost), 2), task.points - 0.01)
    mark.status = PARTLY if mark.score else first.status
    mark.details = wording.inputs(task.cases[first.case]) + first.details
    mark.symptoms = {
        f"{zlib.crc32(f'{failure.case} {symptom}'.encode(errors='replace')):08x}"
        for failure in failures
        for symptom in failure.symptoms
    }
    if mark.symptoms == set(task.untouched):
        mark.score, mark.status = 0.0, UNTOUCHED
        mark.details.insert(0, ("Note", "It still behaves as it did when it was handed out."))
        return
    known = _likeliest_mistake(task, mark.symptoms)
    general = "" if mark.status == ERROR else task.hint  # it would distract from the error
    mark.hint, mark.recognised = known or general, bool(known)


def _without_outcomes(task: TaskKey, reply: Message) -> tuple[str, list[tuple[str, str]]]:
    if "borrowed" in reply:
        return BORROWED, [("Problem", wording.borrowed(reply["borrowed"]))]
    if "stopped" in reply:
        return STOPPED, [("Problem", wording.clip(str(reply["stopped"])))]
    if "cell_error" in reply:
        return ERROR, wording.error(reply["cell_error"], task.seconds)
    return UNTOUCHED, [("Note", f"Nothing called {task.name} is defined. Has its cell been run?")]


def _is_blank(outcome: Message) -> bool:
    return outcome.get("error") == "NotImplementedError" or outcome.get("not_plain") == "ellipsis"


def _failure(key: Key, task: TaskKey, index: int, outcome: Message) -> _Failure | None:
    if "error" in outcome:
        status = STOPPED if outcome["error"] in RUNAWAY else ERROR
        gist = _gist(outcome["error"], outcome["message"])
        return _Failure(index, status, wording.error(outcome, task.seconds), [gist])
    if "not_plain" in outcome:
        kind = outcome["not_plain"]
        return _Failure(index, WRONG, wording.not_plain(kind), [f"holds a {kind}"])
    result = decode(outcome["value"], trusted=False)
    try:
        actual = measured(key, task, index, result)
    except Exception as error:
        gist = _gist(type(error).__name__, str(error))
        return _Failure(index, WRONG, wording.misshapen(result), [f"measuring it raises {gist}"])
    expected = decode(task.expected[index])
    found = list(islice(differences(expected, actual, task.tolerance), DIFFERENCES_PER_CASE))
    real = [difference for difference in found if not isinstance(difference.expected, Clue)]
    if not real:
        return None
    credits = [difference.credit for difference in real if difference.credit is not None]
    return _Failure(
        index,
        WRONG,
        wording.comparison(task, expected, actual, real),
        [f"{difference.path} {one}" for difference in found for one in difference.symptoms],
        min(credits) if len(credits) == len(real) else None,
    )


def _gist(error: str, message: str) -> str:
    """An error's type and first words, without the numbers that vary within one mistake."""
    return " ".join([error, *re.findall(r"[^\W\d]+", message)[:WORDS_PER_ERROR]])


def measured(key: Key, task: TaskKey, index: int, result: Any) -> Any:
    """The facts about a result that the task compares: by default, the result itself."""
    if task.measure is None:
        return result
    measure = public_functions(key.public_code)[task.measure]
    return plain(measure(result, fresh_case(task.cases[index])))


def _likeliest_mistake(task: TaskKey, symptoms: set[str]) -> str:
    """The hint of the closest known mistake among those that explain half of the symptoms."""
    likeness = {
        hint: len(shared) / len(symptoms.union(known))
        for hint, known in task.mistakes.items()
        if 2 * len(shared := symptoms.intersection(known)) >= len(symptoms)
    }
    return max(likeness, key=likeness.__getitem__, default="")
