"""Put inputs, results and errors into words, as (label, text) rows."""

from typing import Any

import numpy as np

from forestcourse.grader.key import TaskKey, visible
from forestcourse.grader.mark.patterns import Between, Difference, OneOf, Scale
from forestcourse.grader.mark.plain import decode
from forestcourse.grader.run.timelimit import OutOfTime

Rows = list[tuple[str, str]]
LONGEST_VALUE = 600
FITS_ON_A_LINE = 80


def clip(text: str) -> str:
    text = text.encode(errors="replace").decode()  # a lone surrogate could not be written out
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + " …"


def show(value: Any) -> str:
    """A value as a learner would type it, cut short if it is long."""
    match value:
        case float():
            text = repr(float(f"{value:.8g}"))
        case list():
            text = f"[{', '.join(map(show, value[:100]))}]"
        case dict():
            text = f"{{{', '.join(f'{show(k)}: {show(v)}' for k, v in list(value.items())[:50])}}}"
        case np.ndarray() if value.size <= 60:
            text = f"np.array({show(value.tolist())})"
        case np.ndarray():
            text = f"an array of shape {value.shape}"
        case OneOf(options):
            text = " or ".join(map(show, options))
        case Between(low, high) if high == np.inf:
            text = f"at least {low:.5g}"
        case Between(low, high) if low == -np.inf:
            text = f"at most {high:.5g}"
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
        is_rng = isinstance(data, dict) and "rng" in data
        return f"np.random.default_rng({data['rng']})" if is_rng else show(decode(data))

    lines = [f"{name} = {shown(data)}" for name, data in visible(case).items()]
    return [("Input", "\n".join(lines))] if lines else []


def comparison(task: TaskKey, expected: Any, actual: Any, found: list[Difference]) -> Rows:
    if task.is_answer:
        return [("Problem", "\n".join(_wrong_answer(task.name, one) for one in found))]
    first = found[0]
    named = (task.measure or task.probe) and first.path and isinstance(first.path[0], str)
    whole = not (named or task.measure) and len(show(expected)) <= FITS_ON_A_LINE
    if whole or not first.path:
        return [("Expected", show(expected)), ("Yours", show(actual) + _shape_note(first))]
    where = first.path[0] + _index(first.path[1:]) if named else "result" + _index(first.path)
    return [
        ("Looking at", clip(where)),
        ("Expected", show(first.expected)),
        ("Yours", show(first.actual) + _shape_note(first)),
    ]


def _index(path: tuple[Any, ...]) -> str:
    return "".join(f"[{step!r}]" for step in path)


def _shape_note(difference: Difference) -> str:
    expected, actual = difference.expected, difference.actual
    if actual is None and not difference.path:
        return "  (is a return statement missing?)"
    if isinstance(expected, list) and isinstance(actual, list):
        return f"  (length {len(actual)}, not {len(expected)})"
    return ""


def _wrong_answer(name: str, difference: Difference) -> str:
    where = name + _index(difference.path)
    if isinstance(difference.expected, dict):
        return f"{where} should be a dictionary with the keys {list(difference.expected)}."
    if isinstance(difference.expected, list):
        return f"{where} should be a list of {len(difference.expected)} values."
    return f"{where} is not {show(difference.actual)}."


def error(report: dict[str, Any], seconds: float) -> Rows:
    if report["error"] == OutOfTime.__name__:
        problem = f"Your code was stopped after {seconds:g} seconds. Does every loop end?"
    elif report["error"] == MemoryError.__name__:
        problem = "Your code ran out of memory. Does every loop end?"
    else:
        culprit = "Your code" if "line" in report else "Using your code as the contract describes"
        problem = f"{culprit} raised {report['error']}: {report['message']}".rstrip(": ")
    rows = [("Problem", clip(problem))]
    if "line" in report:
        function = report.get("function", "<module>")
        inside = "" if function == "<module>" else f", in {function}"
        rows.append(("Where", clip(f"line {report['line']} of the cell{inside}\n{report['text']}")))
    return rows


def stood_in(names: list[str]) -> Rows:
    return [("Note", f"Checked with a working {' and a working '.join(names)} in place of yours.")]


def unwritten(methods: list[str]) -> Rows:
    return [("Note", clip(f"Still to be written: {', '.join(methods)}. Then it can be checked."))]


def not_plain(kind: str) -> Rows:
    if kind == "ellipsis":
        return [("Problem", "Some entries are still ... and need filling in.")]
    return [("Problem", clip(f"The result holds a {kind}, which the contract does not ask for."))]


def misshapen(result: Any) -> Rows:
    problem = "The result does not have the form that the contract describes."
    return [("Problem", problem), ("Yours", show(result))]


def borrowed(loan: str) -> str:
    return clip(
        f"Your code uses {loan}. This task asks you to write that step yourself, "
        "so handing it to a library earns nothing."
    )
