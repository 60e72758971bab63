"""Moving the rows that go left to the front of their node's stretch, for growth and prediction.

One array holds the rows, and each node owns a stretch of it. Splitting a node rearranges that
stretch, so that each child again owns one, still in the same order:

    before   [ 0  1  2  3  4  5 ]
    after    [ 1  4 | 0  2  3  5 ]
"""

from typing import NamedTuple

import numpy as np

from forestlib._engine.jit import Array, step, unsigned
from forestlib._engine.nodes import Node


class Partitioner(NamedTuple):
    rows: Array
    spare: Array  # holds the rows that go right, for a moment
    marks: Array  # a flag for each category, and a last one, never set, for anything else


def new_partitioner(n_rows: int, n_categories: int) -> Partitioner:
    return Partitioner(
        rows=np.empty(n_rows, dtype=np.uint32),
        spare=np.empty(n_rows, dtype=np.uint32),
        marks=np.zeros(n_categories + 1, dtype=np.bool_),
    )


class Question(NamedTuple):
    """A node's question, put to a column of values or of codes."""

    cut: float  # up to this goes left
    missing: float  # this, anything above it, and NaN all mean "missing"
    missing_left: bool
    categories: Array  # if there are any, just these go left


@step
def question_of(node: Node, cut: float, missing: float, listed: Array) -> Question:
    categories = listed[node.listed_start : node.listed_stop]
    return Question(float(cut), float(missing), node.missing_left, categories)


@step
def partition(rows: Array, column: Array, question: Question, partitioner: Partitioner) -> int:
    """Move the rows that go left to the front, keeping their order. Return how many they are."""
    spare = partitioner.spare
    marks = partitioner.marks
    other = len(marks) - 1
    cut = column.dtype.type(question.cut)
    missing = column.dtype.type(question.missing)
    for category in question.categories:
        marks[category] = True

    n_left = 0
    for i in range(len(rows)):
        row = rows[i]
        value = column[row]
        # Write the row to both sides and keep one: a branch here would be a coin toss.
        rows[unsigned(n_left)] = row
        spare[unsigned(i - n_left)] = row
        if len(question.categories) > 0:
            is_known = (value >= 0) & (value < other)
            n_left += int(marks[unsigned(value if is_known else other)])
        elif question.missing_left:
            n_left += int((value <= cut) | (not value < missing))
        else:
            n_left += int(value <= cut)

    right = rows[n_left:]
    for i in range(len(right)):
        right[i] = spare[i]
    for category in question.categories:
        marks[category] = False
    return n_left
