"""Turn the reply from a learner's code into points and feedback. No learner's code runs here."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from forestcourse.grader.key import Key, TaskKey, fresh_case, public_functions, visible
from forestcourse.grader.mark import answers, traits, wording
from forestcourse.grader.mark.diagnosis import NO_RETURN, Miss, diagnose
from forestcourse.grader.mark.error_hints import meaning_of
from forestcourse.grader.mark.known_mistakes import Symptoms, closest_mistake, keeps_the_planted_bug
from forestcourse.grader.mark.patterns import Clue, Difference, differences
from forestcourse.grader.mark.plain import decode, plain
from forestcourse.grader.run.attempt import BLANK, Message, request_for
from forestcourse.grader.run.timelimit import OutOfTime, within

Ask = Callable[[Message], Message]  # carries a request to the learner's code, wherever that runs

PASSED, PARTLY, WRONG, ERROR = "passed", "partly right", "wrong", "error"
UNTOUCHED, BORROWED, STOPPED = "not attempted", "uses a library", "did not finish"
PARTLY_WRITTEN, REPLACED = "partly written", "replaced"
DIFFERENCES_PER_CASE = 6
WORDS_PER_ERROR = 6
# Versions of Python word these errors differently, and a key must fit them all, the page's too.
REWORDED = {
    r"^[a-z ]*(division|modulo) by zero$": "float division by zero",
    r"^expected a (positive|nonnegative) input.*": "math domain error",
    r"^(min|max)\(\) iterable argument is empty$": r"\1() arg is an empty sequence",
    r"^cannot use .* \((unhashable type: .*)\)$": r"\1",
}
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
    symptoms: list[str] = field(default_factory=list, repr=False)

    @property
    def is_sure(self) -> bool:
        return self.recognised and not any(wording.ONLY_LIKELY in text for _, text in self.details)


@dataclass
class _Failure:
    """How one case went wrong: either with a `gist`, or with a result that has `found` in it."""

    case: int
    status: str
    details: list[tuple[str, str]]
    gist: str = ""
    advice: str = ""
    expected: Any = None
    actual: Any = None
    found: list[Difference] = field(default_factory=list)
    credit: float | None = None

    @property
    def real(self) -> list[Difference]:
        return [one for one in self.found if not isinstance(one.expected, Clue)]


def mark_task(key: Key, task: TaskKey, ask: Ask) -> Mark:
    """Mark a task. If it fails, try again with working stand-ins for the tasks that it uses."""
    reply = ask(request_for(key, task, with_stand_ins=False))
    mark = mark_reply(key, task, reply)
    if mark.status == PASSED or not task.stand_ins or _own_stub(task, mark, reply):
        return mark
    second = mark_reply(key, task, ask(request_for(key, task, with_stand_ins=True)))
    if second.score > mark.score:
        second.details += wording.stood_in(list(task.stand_ins))
    # A stand-in may draw other random numbers, which can hide a mistake that was recognised.
    return max(second, mark, key=lambda one: (one.score, one.is_sure))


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
        mark.details = [("Problem", "The result could not be read. Compare it with the task.")]
    return mark


def _fill_in(mark: Mark, key: Key, task: TaskKey, reply: Message) -> None:
    if "outcomes" not in reply:
        _without_outcomes(mark, task, reply)
        return
    outcomes = reply["outcomes"][: len(task.cases)]
    if outcomes and all(map(_is_blank, outcomes)):
        _mark_blank(mark, task, reply)
        return
    if task.is_answer and "value" in outcomes[0]:
        _mark_answer(mark, task, reply)
        return
    failures = [f for i, one in enumerate(outcomes) if (f := _failure(key, task, i, one))]
    if failures:
        _mark_failures(mark, task, reply, failures)
        return
    if len(outcomes) < len(task.cases):
        raise ValueError("some cases have no outcome")
    mark.details = wording.right_but_changes_inputs(outcomes)
    mark.score, mark.status = task.points, PASSED


def _without_outcomes(mark: Mark, task: TaskKey, reply: Message) -> None:
    if "borrowed" in reply:
        mark.status, mark.details = BORROWED, [("Problem", wording.borrowed(reply["borrowed"]))]
    elif "stopped" in reply:
        mark.status, mark.details = STOPPED, [("Problem", wording.clip(str(reply["stopped"])))]
    elif "cell_error" in reply:
        error = reply["cell_error"]
        mark.status, mark.details = ERROR, wording.error(error, task.seconds)
        mark.hint = meaning_of(error["error"], error["message"])
    elif "overwritten" in reply:
        mark.status = REPLACED
        mark.details = [("Problem", wording.overwritten(reply["overwritten"]))]
    else:
        mark.status = UNTOUCHED
        mark.details = [("Note", f"Nothing called {task.name} is defined. Has its cell been run?")]


def _is_blank(outcome: Message) -> bool:
    return outcome.get("error") == "NotImplementedError" or outcome.get("not_plain") == "ellipsis"


def _is_edited(task: TaskKey, reply: Message) -> bool:
    """Whether the task's code is known to differ from what was handed out."""
    return bool(task.starters) and "digest" in reply and reply["digest"] not in task.starters


def _mark_as_handed_out(mark: Mark, task: TaskKey, reply: Message) -> None:
    mark.score, mark.status = 0.0, UNTOUCHED
    if reply.get("had_other_code"):
        mark.status, mark.details = REPLACED, wording.starter_again(task.name)


def _mark_blank(mark: Mark, task: TaskKey, reply: Message) -> None:
    unwritten = reply.get("unwritten")
    if unwritten and set(unwritten) != set(task.unwritten):
        mark.status, mark.details = PARTLY_WRITTEN, wording.unwritten(unwritten)
    elif _is_edited(task, reply):
        mark.status, mark.details = PARTLY_WRITTEN, wording.gap_left(reply["outcomes"][0])
    else:
        _mark_as_handed_out(mark, task, reply)


def _mark_answer(mark: Mark, task: TaskKey, reply: Message) -> None:
    answer = decode(reply["outcomes"][0]["value"], trusted=False)
    found = list(differences(decode(task.expected[0]), answer, task.tolerance))
    if not found:
        mark.score, mark.status = task.points, PASSED
        return
    review = answers.review(task, found)
    mark.symptoms = review.symptoms
    like_starter = set(review.symptoms) == set(task.untouched) and not _is_edited(task, reply)
    if answers.is_all_blank(answer) or (like_starter and (task.starters or task.untouched)):
        _mark_as_handed_out(mark, task, reply)
        return
    mark.status = PARTLY_WRITTEN if any(one.actual == BLANK for one in found) else WRONG
    mark.details, mark.hint, mark.recognised = review.details, review.hint, review.recognised


def _mark_failures(mark: Mark, task: TaskKey, reply: Message, failures: list[_Failure]) -> None:
    first = next((failure for failure in failures if failure.credit is None), None)
    if first is None:
        first = failures[0]
        lost = sum(1 - (failure.credit or 0) for failure in failures) / len(task.cases)
        mark.score = min(round(task.points * (1 - lost), 2), task.points - 0.01)
    mark.status = PARTLY if mark.score else first.status
    mark.details = wording.inputs(task.cases[first.case]) + first.details
    mark.details += wording.side_effects(reply["outcomes"][first.case])
    symptoms = _symptoms(failures)
    mark.symptoms = sorted(symptoms.every)
    if symptoms.every == set(task.untouched):
        mark.details.insert(0, ("Note", "It still behaves as it did when it was handed out."))
        if _is_edited(task, reply):
            mark.hint = f"Your edit has not changed any wrong result. {task.hint}".strip()
        else:
            _mark_as_handed_out(mark, task, reply)
        return
    _choose_hint(mark, task, first, failures, symptoms)
    finished = len(reply["outcomes"]) >= len(task.cases) and failures[-1].status != STOPPED
    failed = {failure.case for failure in failures}
    if finished and first.credit is None and len(failed) < len(task.cases) and not mark.is_sure:
        trait = traits.shared_trait(task, failed)
        mark.details.append(("Pattern", wording.pattern(len(failed), len(task.cases), trait)))
        if trait in task.traits and mark.hint == task.hint:
            mark.hint = f"{wording.about_trait(trait)} {task.hint}".strip()


def _symptoms(failures: list[_Failure]) -> Symptoms:
    symptoms = Symptoms()
    for failure in failures:
        if failure.gist:
            symptoms.add(failure.case, failure.gist)
        for difference in failure.found:
            symptoms.add_difference(failure.case, difference)
    return symptoms


def _choose_hint(
    mark: Mark, task: TaskKey, first: _Failure, failures: list[_Failure], symptoms: Symptoms
) -> None:
    """A sure match comes first, then a likely one with what was observed, then that alone."""
    match = closest_mistake(task, symptoms)
    if match and match.is_sure:
        mark.hint, mark.recognised = match.hint, True
        return
    observed = first.advice or _diagnosis(task, first, failures)
    if match and first.status != STOPPED and (first.real or not observed or symptoms.telling):
        mark.hint, mark.recognised = match.hint, True
        mark.details.append(("Note", f"{wording.ONLY_LIKELY} {observed}".strip()))
    elif first.status == WRONG and keeps_the_planted_bug(task, symptoms):
        mark.hint = f"{wording.STILL_THERE} {task.hint}".strip()
    elif observed or first.status != WRONG:  # the task's hint would distract from an error
        mark.hint = observed
        if first.real and (task.untouched or isinstance(first.real[0].expected, dict)):
            mark.hint = f"{observed} {task.hint}".strip()  # there the cause lies further back
    elif first.real and first.real[0].expected is True and wording.fact_of(task, first.real[0]):
        mark.hint = f"{wording.untrue(wording.fact_of(task, first.real[0]))} {task.hint}".strip()
    elif task.hint:
        mark.hint = task.hint
        mark.details.append(("Note", wording.NOT_RECOGNISED))


def _diagnosis(task: TaskKey, first: _Failure, failures: list[_Failure]) -> str:
    if not first.real or first.credit is not None:
        return ""
    fact = wording.fact_of(task, first.real[0])
    misses = []
    for failure in failures:
        expected, actual = failure.expected, failure.actual
        if not any(wording.fact_of(task, one) == fact for one in failure.real):
            continue
        if fact:
            expected, actual = expected[fact], actual[fact]
        inputs = vars(fresh_case(visible(task.cases[failure.case])))
        misses.append(Miss(inputs, expected, actual, task.tolerance, is_fact=bool(fact)))
    if len(misses) == len(task.cases) and all(miss.actual is None for miss in misses):
        return NO_RETURN
    return diagnose(misses) if misses[0].found else ""


def _failure(key: Key, task: TaskKey, index: int, outcome: Message) -> _Failure | None:
    if "error" in outcome:
        return _error(task, index, outcome)
    if "not_plain" in outcome:
        kind = outcome["not_plain"]
        advice = wording.in_place_of(kind)
        return _Failure(index, WRONG, wording.not_plain(kind), f"holds a {kind}", advice)
    result = decode(outcome["value"], trusted=False)
    try:
        actual = measured(key, task, index, result)
    except Exception as error:
        gist = f"measuring it raises {_gist(type(error).__name__, str(error))}"
        advice = _advice_on_form(key, task, index, result)
        return _Failure(index, WRONG, wording.misshapen(result), gist, advice)
    expected = decode(task.expected[index])
    found = list(islice(differences(expected, actual, task.tolerance), DIFFERENCES_PER_CASE))
    failure = _Failure(index, WRONG, [], expected=expected, actual=actual, found=found)
    if not failure.real:
        return None
    failure.details = wording.comparison(task, expected, actual, failure.real[0])
    credits = [one.credit for one in failure.real if one.credit is not None]
    failure.credit = min(credits) if len(credits) == len(failure.real) else None
    return failure


def _advice_on_form(key: Key, task: TaskKey, index: int, result: Any) -> str:
    """What to say of a result that the task's measure cannot read."""
    if isinstance(result, list):
        for end, rest in [("last", result[:-1]), ("first", result[1:])]:
            if rest and _is_right(key, task, index, rest):
                return wording.one_part_too_many(end)
    is_none = result is None or (isinstance(result, list) and None in result)
    return NO_RETURN if is_none else wording.COMPARE_THE_FORM


def _is_right(key: Key, task: TaskKey, index: int, result: Any) -> bool:
    try:
        actual = measured(key, task, index, result)
    except Exception:
        return False
    found = differences(decode(task.expected[index]), actual, task.tolerance)
    return all(isinstance(one.expected, Clue) for one in found)


def _error(task: TaskKey, index: int, outcome: Message) -> _Failure:
    error, message = outcome["error"], outcome["message"]
    failure = _Failure(index, ERROR, wording.error(outcome, task.seconds), _gist(error, message))
    if error in RUNAWAY:
        failure.status, failure.advice = STOPPED, wording.runaway(index, task.too_slow)
    elif outcome.get("overwritten"):
        failure.advice = wording.overwritten(outcome["overwritten"])
    else:
        failure.advice = meaning_of(error, message)
    return failure


def _gist(error: str, message: str) -> str:
    """An error's type and first words, without the numbers that vary within one mistake."""
    for pattern, standard in REWORDED.items():
        message = re.sub(pattern, standard, message)
    return " ".join([error, *re.findall(r"[^\W\d]+", message)[:WORDS_PER_ERROR]])


def measured(key: Key, task: TaskKey, index: int, result: Any) -> Any:
    """The facts about a result that the task compares: by default, the result itself."""
    if task.measure is None:
        return result
    measure = public_functions(key.public_code)[task.measure]
    return plain(measure(result, fresh_case(task.cases[index])))
