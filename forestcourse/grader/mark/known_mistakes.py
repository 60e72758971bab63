"""Recognise a known mistake by its symptoms: the wrong values and errors, input by input."""

import zlib
from dataclasses import dataclass, field

from forestcourse.grader.key import TaskKey
from forestcourse.grader.mark.patterns import Between, Clue, Difference, Scale

SURE = 0.8  # the share of all their symptoms that an attempt and a mistake have in common
LIKELY = 0.65


def symptom_code(case: int, symptom: str) -> str:
    return f"{zlib.crc32(f'{case} {symptom}'.encode(errors='replace')):08x}"


@dataclass
class Symptoms:
    every: set[str] = field(default_factory=set)
    telling: set[str] = field(default_factory=set)  # two different mistakes seldom share these
    chance: set[str] = field(default_factory=set)  # these change with the random stream
    directions: set[str] = field(default_factory=set)  # "low" and "high", which may do so too

    def add(self, case: int, symptom: str) -> None:
        self.every.add(symptom_code(case, symptom))

    def add_difference(self, case: int, difference: Difference) -> None:
        codes = [symptom_code(case, f"{difference.path} {one}") for one in difference.symptoms]
        self.every.update(codes)
        if isinstance(difference.expected, Between | Scale):
            self.chance.add(codes[0])
            self.directions.update(codes[1:])
        elif isinstance(difference.expected, Clue) or _has_many_digits(difference.actual):
            self.telling.add(codes[0])


def _has_many_digits(value: object) -> bool:
    if isinstance(value, list):
        return any(map(_has_many_digits, value[:5]))
    return isinstance(value, float) and abs(value - round(value, 2)) > 1e-7


@dataclass
class Match:
    hint: str
    is_sure: bool


def closest_mistake(task: TaskKey, symptoms: Symptoms) -> Match | None:
    """The known mistake that fails most like this attempt, if the likeness is no accident."""
    likeness = {hint: _likeness(symptoms, known) for hint, known in task.mistakes.items()}
    to_starter = _likeness(symptoms, task.untouched)
    for hint in sorted(likeness, key=likeness.__getitem__, reverse=True):
        if likeness[hint] <= to_starter:  # the planted bug explains it as well
            break
        if likeness[hint] >= SURE:
            return Match(hint, is_sure=True)
        telling = len(symptoms.telling.intersection(task.mistakes[hint]))
        if likeness[hint] >= LIKELY or 0 < len(symptoms.telling) <= 2 * telling:
            return Match(hint, is_sure=False)
    alike = [hint for hint, known in task.mistakes.items() if _differs_by_chance(symptoms, known)]
    return Match(alike[0], is_sure=False) if len(alike) == 1 else None


def keeps_the_planted_bug(task: TaskKey, symptoms: Symptoms) -> bool:
    still_there = symptoms.every.intersection(task.untouched)
    return bool(still_there) and len(still_there) >= LIKELY * len(task.untouched)


def _likeness(symptoms: Symptoms, known: list[str]) -> float:
    return len(symptoms.every.intersection(known)) / len(symptoms.every.union(known))


def _differs_by_chance(symptoms: Symptoms, known: list[str]) -> bool:
    steady = symptoms.every - symptoms.chance
    if not symptoms.chance:
        return False
    if facts := steady - symptoms.directions:
        return facts.issubset(known)
    return steady.issubset(known) and len(known) == len(symptoms.every)
