"""The mutations that move a line into or out of a block."""

import pytest

from forestcourse.grader.author.mutation import mutants

SOURCE = """def f(xs):
    total = 0
    for x in xs:
        y = x * x
        total += y
    return total"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("total = 0\n    for x in xs:", "for x in xs:\n        total = 0"),
        ("for x in xs:\n        y = x * x", "y = x * x\n    for x in xs:"),
        ("        total += y", "    total += y"),
        ("    return", "        return"),
    ],
)
def test_a_line_is_moved_across_each_end_of_a_loop(old, new):
    assert SOURCE.replace(old, new) in [source for _, source in mutants(SOURCE)]


def test_a_break_stays_in_its_loop():
    source = "def f(xs):\n    for x in xs:\n        print(x)\n        break"
    moves = [change for change, _ in mutants(source) if " for x in xs:" in change]
    assert moves == ["print(x) -> before for x in xs:"]
