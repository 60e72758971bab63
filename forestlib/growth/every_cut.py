"""The best split of one feature, found by trying every cut."""

from forestlib._engine.categories import Groups, group_by_category, remember_subset, sort_by_average
from forestlib._engine.cuts import highest_cut
from forestlib._engine.jit import step
from forestlib._engine.ordering import OrderedRows, code_at, order_rows, without_last_code
from forestlib._engine.scratch import Splitter
from forestlib.growth.criteria import bar_small_children, sweep
from forestlib.growth.records import (
    BARRED,
    NO_SPLIT,
    Cut,
    OpenNode,
    Split,
    gains_more,
    split_without_cut,
)

MAX_ORDERS = 16  # or the work would grow as the square of the number of classes


@step
def best_cut(rows: OrderedRows, node: OpenNode, splitter: Splitter) -> Cut:
    """The best place to part a line of rows."""
    gains = splitter.scratch.gains
    sweep(rows, node, splitter, gains)
    bar_small_children(rows, node, splitter)
    return highest_cut(rows, gains, node)


@step
def has_missing(rows: OrderedRows, feature: int, splitter: Splitter) -> bool:
    """Missing values come last in the line."""
    return code_at(rows, rows.size - 1) == splitter.table.missing[feature]


@step
def best_threshold(rows: OrderedRows, feature: int, node: OpenNode, splitter: Splitter) -> Split:
    """Try every threshold, with missing values on the right and then on the left."""
    saw_missing = has_missing(rows, feature, splitter)
    best = split_without_cut(feature, BARRED, saw_missing)
    for attempt in range(2 if saw_missing else 1):
        missing_left = attempt == 1
        if missing_left:
            rows = without_last_code(rows)  # left out of the sweep, they never cross to the right
        cut = best_cut(rows, node, splitter)
        if cut.gain == BARRED:
            continue
        below = code_at(rows, cut.position - 1)
        above = code_at(rows, cut.position)
        split = Split(feature, cut.gain, float(below), above, saw_missing, missing_left, salt=0)
        if gains_more(split, best, node):
            best = split
    return best


@step
def order_categories(groups: Groups) -> OrderedRows:
    """Line up a node's categories by their mean target, lowest first."""
    for category in groups.categories:
        category.average = category.total / category.weight
    return sort_by_average(groups)


@step
def best_subset(rows: OrderedRows, feature: int, node: OpenNode, splitter: Splitter) -> Split:
    """Order the categories, and cut that order.

    With a number or two classes to predict, this finds the best of all subsets (Fisher, 1958;
    Breiman et al., 1984). With more classes, it tries the order of each class's share.
    """
    saw_missing = has_missing(rows, feature, splitter)
    n_orders = 1 if node.n_labels <= 2 else min(node.n_labels, MAX_ORDERS)
    best = split_without_cut(feature, BARRED, saw_missing)
    for label in range(n_orders):
        groups = group_by_category(rows, label, node, splitter.scratch)
        ordered = order_categories(groups)
        cut = best_cut(ordered, node, splitter)
        split = split_without_cut(feature, cut.gain, saw_missing)
        if gains_more(split, best, node):
            best = split
            remember_subset(ordered, cut.position, feature, splitter)
    return best


@step
def best_of_every_cut(feature: int, node: OpenNode, splitter: Splitter) -> Split:
    rows = order_rows(feature, node, splitter)
    if rows.size == 0:
        return NO_SPLIT
    if splitter.table.n_categories[feature] > 0:
        return best_subset(rows, feature, node, splitter)
    return best_threshold(rows, feature, node, splitter)
