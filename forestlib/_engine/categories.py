"""Handling a node's rows a whole category at a time."""

from typing import NamedTuple

from forestlib._engine.jit import Array, step, unsigned
from forestlib._engine.keys import position_of, sort_by_score
from forestlib._engine.ordering import OrderedRows, code_at, item_at
from forestlib._engine.scratch import Scratch, Splitter
from forestlib.growth.records import TIE, OpenNode


class Groups(NamedTuple):
    """A node's rows, grouped by category."""

    categories: Array  # a `Category` for each that is present
    rows: OrderedRows
    scratch: Scratch


@step
def group_by_category(rows: OrderedRows, label: int, node: OpenNode, scratch: Scratch) -> Groups:
    """Add up each category's targets. With several classes, the target is "has this label"."""
    n_groups = 0
    start = 0
    weight = 0.0
    total = 0.0
    for place in range(rows.size):
        item = item_at(rows, place)
        weight += item.share
        total += item.amount if node.n_labels == 1 else item.share * (item.label == label)
        stop = place + 1
        if stop == rows.size or code_at(rows, stop) != code_at(rows, place):
            category = scratch.categories[n_groups]
            category.weight = max(weight, 1e-300)
            category.total = total
            category.start = start
            category.stop = stop
            n_groups += 1
            start = stop
            weight = 0.0
            total = 0.0
    return Groups(scratch.categories[:n_groups], rows, scratch)


@step
def sort_by_average(groups: Groups) -> OrderedRows:
    """The same rows, with the categories in the order of their means."""
    scratch = groups.scratch
    means = scratch.gains[: len(groups.categories)]
    for i in range(len(means)):
        means[i] = groups.categories[i].average
    size = 0
    by_mean = sort_by_score(
        means, scratch.category_keys[0], scratch.category_keys[1], scratch.buckets
    )
    for key in by_mean.keys:
        category = groups.categories[position_of(key)]
        for place in range(category.start, category.stop):
            scratch.regrouped_keys[unsigned(size)] = groups.rows.keys[unsigned(place)]
            size += 1
    return OrderedRows(scratch.regrouped_keys, groups.rows.items, size)


@step
def remember_subset(rows: OrderedRows, position: int, feature: int, splitter: Splitter) -> None:
    """Flag the categories on one side of a cut as those that go left.

    Unlisted categories go right, so that must be the side of the missing values or, if there are
    none, the heavier side.
    """
    missing = splitter.table.missing[feature]
    share_after = 0.0
    missing_place = -1
    for place in range(rows.size):
        if place >= position:
            share_after += item_at(rows, place).share
        if code_at(rows, place) == missing:
            missing_place = place
    list_before = missing_place >= position if missing_place >= 0 else share_after > 0.5 - TIE

    goes_left = splitter.scratch.goes_left[feature]
    goes_left.fill(False)
    for place in range(rows.size):
        goes_left[code_at(rows, place)] = (place < position) == list_before
