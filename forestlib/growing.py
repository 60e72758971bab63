"""Growing a tree: examine each new leaf, split the most promising, and repeat."""

import numpy as np

from forestlib import tree
from forestlib._engine import randomness
from forestlib._engine.jit import Array, kernel, read_only, wide
from forestlib.gains import TIE, Rules, Search
from forestlib.measures import ENTROPY, GINI, SQUARED_ERROR, entropy, gini
from forestlib.ordering import Bench
from forestlib.sapling import Sapling, has_room, plant, propose, split_next
from forestlib.splitting import find_split

CELLS_PER_CALL = 20_000_000  # Python sees Ctrl-C only between calls: about five a second


def summarise_numbers(rows: Array, target: tuple, value: Array, items: Array) -> tuple:
    """Set a node's mean, and make an item of each row. Return as `summarise_classes` does."""
    y, weight = target
    # Measured from one of its own targets, a constant target has a variance of exactly zero.
    origin, total, shift, variance = y[rows[0]], 0.0, 0.0, 0.0
    for i in range(len(rows)):
        items[i].share, items[i].amount = weight[rows[i]], y[rows[i]] - origin
        total, shift = total + items[i].share, shift + items[i].share * items[i].amount
    value[0] = origin + shift / total
    for i in range(len(rows)):
        share, deviation = items[i].share / total, items[i].amount - shift / total
        items[i].share, items[i].amount = share, share * deviation
        items[i].label, items[i].count = 0, 1
        variance += share * deviation * deviation
    return total, variance, 1


def summarise_classes(rows: Array, target: tuple, value: Array, how: int, bench: Bench) -> tuple:
    """Set a node's class shares, and make an item of each row.

    Return its weight, its impurity by the criterion `how`, and how many labels its items have.
    """
    (y, weight), items, classes, n_labels = target, bench.items, bench.classes, 0
    value.fill(0.0)
    first = second = 0.0  # two totals can stay in registers, where adding is quickest
    for i in range(len(rows)):
        items[i].share, items[i].label = share, label = weight[rows[i]], int(y[rows[i]])
        first, second = first + share * (label == 0), second + share * (label == 1)
        if len(value) > 2:
            value[items[i].label] += share
    value[min(1, len(value) - 1)], value[0] = second, first  # with one class, `first` wins
    total, impurity = value.sum(), entropy(value) if how == ENTROPY else gini(value)
    # Number the classes that are present 0, 1, 2 and so on, so that a sweep skips the others.
    for k in range(len(value)):
        value[k] /= total
        classes[k].label, classes[n_labels].p = n_labels, value[k]
        n_labels += int(value[k] > 0)

    # With two classes, Gini is twice the variance of a 0/1 target: one running sum will do.
    # Squared in the gain, the √2 gives that factor of two.
    as_number, mean = how == GINI and n_labels == 2, classes[n_labels - 1].p
    for i in range(len(rows) if n_labels > 1 else 0):  # no search reads a pure node's items
        share, label = items[i].share / total, min(classes[items[i].label].label, n_labels - 1)
        items[i].share, items[i].amount = share, share * np.sqrt(2) * (label - mean)
        items[i].label, items[i].count = 0 if as_number else label, 1
    return total, impurity, 1 if as_number else n_labels


def examine(index: int, target: tuple, rules: Rules, bench: Bench, sapling: Sapling) -> None:
    """Give a new leaf its prediction and, unless a stopping rule applies, propose its split."""
    node, value = sapling.nodes[index], sapling.values[index, 0]
    rows = sapling.rows[node.start : node.start + node.count]
    if rules.criterion == SQUARED_ERROR:
        summary = summarise_numbers(rows, target, value, bench.items)
    else:
        summary = summarise_classes(rows, target, value, rules.criterion, bench)
    node.weight, node.impurity, n_labels = summary

    too_small = len(rows) < max(rules.min_samples_split, 2 * rules.min_samples_leaf)
    if node.impurity == 0 or too_small or node.depth >= rules.max_depth:
        return
    share, classes = node.weight / sapling.nodes[0].weight, bench.classes[:n_labels]
    search = Search(node, rows, classes, rules, rules.min_weight_fraction_leaf / share)
    find_split(index, search, bench, sapling)
    if node.feature >= 0 and node.gain * share >= rules.min_impurity_decrease * (1 - TIE):
        # Without a limit on leaves the order is free, and the newest leaf is still in the cache.
        propose(sapling, index, node.gain * share if rules.best_first else float(index))


@kernel
def grow(y: Array, weight: Array, rules: Rules, bench: Bench, sapling: Sapling) -> bool:
    """Grow the sapling for a while. Return whether it is finished."""
    progress, n_cells = sapling.progress[0], 0
    if progress.n_nodes == 0:
        plant(weight, sapling)
    while n_cells < CELLS_PER_CALL and has_room(sapling):
        if progress.n_examined == progress.n_nodes and not split_next(sapling):
            return True
        examine(progress.n_examined, (y, weight), rules, bench, sapling)
        n_cells += wide(sapling.nodes[progress.n_examined].count) * rules.max_features
        progress.n_examined += 1
    return False


def grow_tree(y: Array, weight: Array, seed: object, workshop: tuple) -> tree.Tree:
    """One tree for these numbers or class indices. The next can use the same `workshop`."""
    (rules, bench, sapling), y = workshop, read_only(y.astype(np.float64, copy=False))
    bench.rng[:] = randomness.generator(seed)
    bench.features.sort()  # forget how the last tree shuffled them
    while not grow(y, read_only(weight), rules, bench, sapling):
        sapling = sapling.with_room()
    return sapling.harvest()
