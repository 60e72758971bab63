"""Put inputs, results and errors into words, as (label, text) rows."""

from functools import partial
from typing import Any

import numpy as np

from forestcourse.grader.key import TaskKey, visible
from forestcourse.grader.mark.patterns import Between, Difference, OneOf, Scale
from forestcourse.grader.mark.plain import decode
from forestcourse.grader.run.timelimit import OutOfTime

Rows = list[tuple[str, str]]
LONGEST_VALUE = 600
FITS_ON_A_LINE = 80
NO_WIDTH = 1e-6  # a range this narrow allows only for rounding
RESULT_DIGITS = 8
INPUT_DIGITS = 15  # an input that is typed in again must give the same result
ONLY_LIKELY = "The hint is a guess: it is for a mistake whose results are only partly like yours."
NOT_RECOGNISED = "The check cannot tell the cause, so the hint is only one way to look for it."
STILL_THERE = "Your edit changes some results, but most of the old wrong ones are still there."
COMPARE_THE_FORM = (
    "Compare what you return with the task's example: how many parts it has, their order, and "
    "whether each is a number, a name or a list."
)


def clip(text: str) -> str:
    text = text.encode(errors="replace").decode()  # a lone surrogate could not be written out
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + " …"


def show(value: Any, digits: int = RESULT_DIGITS) -> str:
    """A value as a learner would type it, cut short if it is long."""
    part = partial(show, digits=digits)
    match value:
        case float():
            text = repr(float(f"{value:.{digits}g}"))
        case list():
            text = f"[{', '.join(map(part, value[:100]))}]"
        case dict():
            text = f"{{{', '.join(f'{part(k)}: {part(v)}' for k, v in list(value.items())[:50])}}}"
        case np.ndarray() if value.size <= 60:
            text = f"np.array({part(value.tolist())})"
        case np.ndarray():
            text = f"an array of shape {value.shape}"
        case OneOf(options):
            text = " or ".join(map(show, options))
        case Between(low, high) if high == np.inf:
            text = f"at least {low:.5g}"
        case Between(low, high) if low == -np.inf:
            text = f"at most {high:.5g}"
        case Between(low, high) if high - low < NO_WIDTH:
            text = part(round((low + high) / 2, 6) + 0.0)  # adding zero turns -0.0 into 0.0
        case Between(low, high):
            text = f"between {low:.5g} and {high:.5g}"
        case Scale(zero, full):
            text = f"{full:.4g} for full marks (points start at {zero:.4g})"
        case _ if hasattr(value, "iloc"):
            text = f"a {type(value).__name__} of shape {value.shape}"
        case _:
            text = repr(value)
    return clip(text)


def inputs(case: dict[str, Any]) -> Rows:
    def shown(data: Any) -> str:
        if isinstance(data, dict) and "rng" in data:
            return f"np.random.default_rng({data['rng']})"
        return show(decode(data), INPUT_DIGITS)

    lines = [f"{name} = {shown(data)}" for name, data in visible(case).items()]
    return [("Input", "\n".join(lines))] if lines else []


def fact_of(task: TaskKey, difference: Difference) -> str:
    """The name under which a probe or measure reports this part of the result, if it has one."""
    step = difference.path[0] if difference.path else None
    return step if (task.measure or task.probe) and isinstance(step, str) else ""


def comparison(task: TaskKey, expected: Any, actual: Any, first: Difference) -> Rows:
    fact = fact_of(task, first)
    whole = not (fact or task.measure) and len(show(expected)) <= FITS_ON_A_LINE
    if whole or not first.path:
        return [("Expected", show(expected)), ("Yours", show(actual))]
    where = entry(fact, first.path[1:]) if fact else entry("result", first.path)
    return [
        ("Looking at", clip(where)),
        ("Expected", show(first.expected)),
        ("Yours", show(first.actual)),
    ]


def pattern(n_failed: int, n_cases: int, trait: str) -> str:
    count = f"Your code is right on {n_cases - n_failed} of the {n_cases} inputs."
    return f"{count} In every one that fails, {trait}." if trait else count


def about_trait(trait: str) -> str:
    return f"What should happen when {trait}, and what does your code do then?"


def untrue(fact: str) -> str:
    return f"This should be true of your code, and is not yet: {fact}."


def entry(name: str, path: tuple[Any, ...]) -> str:
    return name + "".join(f"[{step!r}]" for step in path)


def wrong_entry(name: str, difference: Difference) -> str:
    where = entry(name, difference.path)
    if isinstance(difference.expected, dict):
        return f"{where} should be a dictionary with the keys {list(difference.expected)}."
    if isinstance(difference.expected, list):
        return f"{where} should be a list of {len(difference.expected)} values."
    return f"{where} is not {show(difference.actual)}."


def side_effects(outcome: dict[str, Any]) -> Rows:
    rows = [("Printed", clip(str(outcome["printed"])))] if outcome.get("printed") else []
    if changed := outcome.get("changed"):
        note = f"Your code changes its input {' and '.join(changed)}. Should it work on a copy?"
        rows.append(("Note", clip(note)))
    return rows


def right_but_changes_inputs(outcomes: list[dict[str, Any]]) -> Rows:
    changed = sorted({name for outcome in outcomes for name in outcome.get("changed", [])})
    if not changed:
        return []
    note = (
        f"Your results are right, but your code changes its input {' and '.join(changed)}. That "
        "costs no points here. It would spoil the caller's data, so work on a copy."
    )
    return [("Note", clip(note))]


def error(report: dict[str, Any], seconds: float) -> Rows:
    if report["error"] == OutOfTime.__name__:
        problem = f"Your code was stopped after {seconds:g} seconds."
    elif report["error"] == MemoryError.__name__:
        problem = "Your code ran out of memory."
    else:
        culprit = "Your code" if "line" in report else "Using your code as the task describes"
        problem = f"{culprit} raised {report['error']}: {report['message']}".rstrip(": ")
    return [("Problem", clip(problem)), *_where(report)]


def _where(report: dict[str, Any]) -> Rows:
    if "line" not in report:
        return []
    function = report.get("function", "<module>")
    inside = "" if function == "<module>" else f", in {function}"
    return [("Where", clip(f"line {report['line']} of the cell{inside}\n{report['text']}"))]


def runaway(finished: int, too_slow: str) -> str:
    """The hint for code that had to be stopped, after it had finished that many smaller inputs."""
    endless = "Print what its condition tests each time round: does that ever change enough?"
    if not finished:
        return f"This is the smallest input, so a loop probably never ends. {endless}"
    return (
        f"It got through {finished} smaller input{'s' * (finished != 1)}, so either it does far "
        f"too much work or a loop never ends on this one. {too_slow or endless}"
    )


def overwritten(lines: dict[str, str]) -> str:
    name, line = next(iter(lines.items()))
    return clip(
        f"{name} is no longer a function, because `{line}` has put a value in its place. "
        f"Give that variable another name, then run the cell that defines {name} again."
    )


def starter_again(name: str) -> Rows:
    problem = (
        f"The starter code for {name} was run after your own version, and has replaced it. "
        "If a second copy stands further down, delete it and run your version again."
    )
    return [("Problem", problem)]


def gap_left(outcome: dict[str, Any]) -> Rows:
    if "not_plain" in outcome:
        return not_plain(outcome["not_plain"])
    problem = "Your code still reaches `raise NotImplementedError`, which stops it. Delete that."
    return [("Problem", problem), *_where(outcome)]


def stood_in(names: list[str]) -> Rows:
    return [("Note", f"Checked with a working {' and a working '.join(names)} in place of yours.")]


def unwritten(methods: list[str]) -> Rows:
    return [("Note", clip(f"Still to be written: {', '.join(methods)}. Then it can be checked."))]


def not_plain(kind: str) -> Rows:
    if kind == "ellipsis":
        return [("Problem", "Some entries are still ... and need filling in.")]
    return [("Problem", clip(f"The result holds a {kind}, which the task does not ask for."))]


def in_place_of(kind: str) -> str:
    if "function" in kind or "method" in kind:
        return "You return a function, not its result. Are the brackets of a call missing?"
    if kind in ("generator", "map", "zip", "filter") or kind.startswith("dict_") or "iter" in kind:
        return "Its entries have not been collected yet. Put list(...) around it."
    return ""


def one_part_too_many(end: str) -> str:
    return f"Your result has one part too many. It would be right without its {end} entry."


def misshapen(result: Any) -> Rows:
    problem = "The result does not have the form that the task describes."
    return [("Problem", problem), ("Yours", show(result))]


def borrowed(loan: str) -> str:
    return clip(
        f"Your code uses {loan}. This task asks you to write that step yourself, "
        "so handing it to a library earns nothing."
    )
