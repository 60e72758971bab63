"""Feedback on values that are filled in by hand. It names wrong entries, never right values."""

import math
from dataclasses import dataclass
from typing import Any

from forestcourse.grader.key import TaskKey
from forestcourse.grader.mark import wording
from forestcourse.grader.mark.known_mistakes import symptom_code
from forestcourse.grader.mark.patterns import Difference, Sealed, digest, is_number
from forestcourse.grader.run.attempt import BLANK


@dataclass
class Review:
    details: wording.Rows
    symptoms: list[str]  # in the order of the entries
    hint: str = ""
    recognised: bool = False


def is_all_blank(value: Any) -> bool:
    entries = list(value.values()) if isinstance(value, dict) else value
    if isinstance(entries, list):
        return bool(entries) and all(map(is_all_blank, entries))
    return value == BLANK


def review(task: TaskKey, found: list[Difference]) -> Review:
    wrong = [one for one in found if one.actual != BLANK]
    blank = [wording.entry(task.name, one.path) for one in found if one.actual == BLANK]
    result = Review([], [_code(one, one.symptoms[0]) for one in wrong])
    if wrong:
        _explain(result, task, wrong)
    if blank:
        rest = "" if wrong else " The rest is right."
        result.details.append(("Note", f"Still to fill in: {', '.join(blank)}.{rest}"))
    return result


def _explain(result: Review, task: TaskKey, wrong: list[Difference]) -> None:
    """A line for each wrong entry, and a hint about one of them."""
    entries = dict(zip(result.symptoms, wrong, strict=True))
    known = _known_mistake(task, set(entries), len(wrong))
    if not known:
        unexplained = [one for one in wrong if not _slip(one)]
        entries = {_code(one, value): one for one in unexplained for value in _digests_near(one)}
        known = _known_mistake(task, set(entries), len(wrong))

    subject = entries[task.mistakes[known][0]] if known else wrong[0]
    name = wording.entry(task.name, subject.path)
    general = task.entry_hints.get(str(subject.path[0]) if subject.path else "", task.hint)
    slip = _slip(subject)
    result.hint = known or (f"{name} {slip}" if slip else general)
    result.recognised = bool(known)

    lines = [wording.wrong_entry(task.name, one) for one in wrong]
    for index, one in enumerate(wrong):
        if one is not subject and (slip := _slip(one)):
            lines[index] += f" It {slip}"
    result.details.append(("Problem", "\n".join(lines)))
    if len(wrong) > 1 and (known or task.entry_hints):
        result.details.append(("Note", f"The hint is about {name}."))
    if general and not (known or slip):
        result.details.append(("Note", wording.NOT_RECOGNISED))


def _code(difference: Difference, symptom: str) -> str:
    return symptom_code(0, f"{difference.path} {symptom}")


def _digests_near(difference: Difference) -> list[str]:
    """A wrong value, like a right one, may be one out in its last decimal place."""
    if not (isinstance(difference.expected, Sealed) and isinstance(difference.actual, float)):
        return difference.symptoms
    decimals = difference.expected.decimals
    return [digest(difference.actual + step * 10**-decimals, decimals) for step in (-1, 0, 1)]


def _known_mistake(task: TaskKey, symptoms: set[str], n_wrong: int) -> str:
    """A mistake's hint is about the first entry that it spoils, so that one must match."""
    likeness = {}
    for hint, known in task.mistakes.items():
        shared = len(symptoms.intersection(known))
        if known and known[0] in symptoms and 2 * shared >= min(len(known), n_wrong):
            likeness[hint] = shared / (len(known) + n_wrong - shared)
    return max(likeness, key=likeness.__getitem__, default="")


def _slip(difference: Difference) -> str:
    """What is amiss with an entry that is nearly right, or ''."""
    sealed, value = difference.expected, difference.actual
    if not isinstance(sealed, Sealed):
        return ""

    def accepts(*values: Any) -> bool:
        return any(digest(one, sealed.decimals) in sealed.digests for one in values)

    if isinstance(value, list):
        return "should be one value. Is there a comma after it, or in place of a decimal point?"
    if isinstance(value, bool):
        return "should not be True or False. Write it as the task does."
    if isinstance(value, str) and any(map(str.isdigit, value)):
        return "is in quotation marks, so it is text. Write a number without them."
    if not is_number(value) or not math.isfinite(value):
        return ""
    unit = 10**-sealed.decimals
    is_short = sealed.decimals > 0 and value == round(value, sealed.decimals - 1)
    if is_short and accepts(*(value + step * unit for step in range(-4, 5))):
        return f"is right as far as it goes. Give it to {sealed.decimals} decimal places."
    if sealed.decimals > 1 and accepts(*(value + step * unit for step in range(-3, 4))):
        return "is very close. Keep more decimal places as you work, and round only at the end."
    if accepts(-value):
        return "has the wrong sign."
    if value > 1 and accepts(value / 100):
        return "is a percentage. Give it as a share, from 0 to 1."
    if 0 < abs(value) < 1 and accepts(value * 100):
        return "is 100 times too small. Does the task ask for a percentage?"
    if sealed.decimals > 1 and 0 < value < 1 and accepts(1 - value):  # else it fits by chance
        return "is 1 minus the right answer. Have you worked out the opposite?"
    return ""
