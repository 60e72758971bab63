"""Marks as plain text, for the notebook, the terminal and Gradescope."""

import textwrap

from forestcourse.grader.mark.marking import PASSED, UNTOUCHED, Mark

LABEL_WIDTH = 14
PROSE = ("Hint", "Problem", "Note", "Pattern")


def headline(mark: Mark) -> str:
    sign = {PASSED: "✓", UNTOUCHED: "○"}.get(mark.status, "✗")
    return f"{sign} {mark.task}: {mark.status}, {out_of(mark.score, mark.points)}"


def out_of(score: float, points: float) -> str:
    return f"{score:g} of {points:g} point{'' if points == 1 else 's'}"


def total(marks: list[Mark]) -> str:
    return f"Total: {out_of(sum(m.score for m in marks), sum(m.points for m in marks))}"


def in_full(mark: Mark) -> str:
    lines = [headline(mark)]
    for label, text in mark.details + ([("Hint", mark.hint)] if mark.hint else []):
        rows = text.splitlines()
        if label in PROSE:
            rows = [piece for row in rows for piece in textwrap.wrap(row, 74)]
        margins = [f"  {label}"] + [""] * len(rows)
        lines += [m.ljust(LABEL_WIDTH) + row for m, row in zip(margins, rows, strict=False)]
    return "\n".join(lines)
