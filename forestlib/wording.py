"""A fitted tree's splits in the user's own words, whether the tree is binary or multiway."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from forestlib._engine.jit import Array
from forestlib._input import base
from forestlib._input.categories import MISSING, UNSEEN
from forestlib._input.columns import Averaged, Ranked
from forestlib._input.parameters import require, rule
from forestlib.multiway import MultiwayTree
from forestlib.target_statistics import N_FOLDS

MOST_NAMES = 10  # of a column of target statistics, which may have thousands on either side


@dataclass(frozen=True)
class Test:
    """What follows a feature's name on a branch, such as "<= 2.5" or "in {red, blue}"."""

    relation: str
    operand: str

    def __str__(self) -> str:
        return f"{self.relation} {self.operand}"


@dataclass(frozen=True)
class Branch:
    """The way from a node to one of its children."""

    child: int
    test: Test
    note: str  # such as " or missing", if such rows came this way in training


IS_IT_MISSING = [Test("is", "not missing"), Test("is", "missing")]


def chosen_names(parameter: str, given: Any, default: Any) -> list[str]:
    """The names that the user gave, if any, as text."""
    if given is None:
        given = default
    if len(given) != len(default):
        raise ValueError(f"{parameter} must hold {len(default)} names; got {len(given)}.")
    return [str(name) for name in given]


def written(number: float, decimals: int | None) -> str:
    """A number to so many decimals or, given None, short and yet the very same number."""
    if decimals is None:
        return repr(float(number)).removesuffix(".0")
    return f"{number:.{decimals}f}"


def one_of(names: Array, most: int | None = None) -> Test:
    if len(names) == 1:
        return Test("=", str(names[0]))
    shown = [str(name) for name in names[:most]]
    if len(shown) < len(names):
        shown.append(f"... {len(names) - len(shown):,} more")
    return Test("in", "{" + ", ".join(shown) + "}")


def none_of(names: Array, most: int | None = None) -> Test:
    test = one_of(names, most)
    return Test("!=" if test.relation == "=" else "not in", test.operand)


def tests_of_subset(names: Array, listed: Array) -> list[Test]:
    """The listed categories go left. The rest are named too, unless they are many."""
    chosen = names[listed]
    rest = np.delete(names, listed)
    if len(rest) == 0:
        return IS_IT_MISSING
    if len(rest) > max(len(chosen), 3):
        return [one_of(chosen), none_of(chosen)]
    return [one_of(chosen), one_of(rest)]


class TreeView:
    """A model's tree, with names in place of column numbers, class numbers and category codes.

    Examples
    --------
    >>> from forestlib import ID3Classifier
    >>> from forestlib.datasets import load_weather
    >>> view = TreeView(ID3Classifier().fit(*load_weather()))
    >>> view.feature(0), [str(branch.test) for branch in view.branches(0)]
    ('outlook', ['= overcast', '= rainy', '= sunny'])
    """

    def __init__(self, model: Any, feature_names: Any = None, class_names: Any = None) -> None:
        require("decision_tree", model, rule(base.SingleTree, "a single forestlib tree"))
        self.tree = model.tree_
        self.schema = model._schema
        self.categories = model.categories_
        self.sources = self.schema.sources
        numbered = [f"feature_{j}" for j in range(model.n_features_in_)]
        columns = getattr(model, "feature_names_in_", numbered)
        self.features = chosen_names("feature_names", feature_names, columns)
        self.classes: list[str] = []  # a regression tree has none, and ignores any given
        if hasattr(model, "classes_"):
            self.classes = chosen_names("class_names", class_names, model.classes_)

    def is_leaf(self, node: int) -> bool:
        return not self.tree.children(node)

    def levels(self, node: int) -> list[list[int]]:
        """The node, its children, their children and so on."""
        levels = [[node]]
        while below := [child for parent in levels[-1] for child in self.tree.children(parent)]:
            levels.append(below)
        return levels

    def count_leaves(self, node: int) -> int:
        return sum(self.is_leaf(below) for level in self.levels(node) for below in level)

    def column(self, node: int) -> int:
        """The column of the user's table that a node asks about."""
        return int(self.sources[self.tree.feature[node]])

    def feature(self, node: int) -> str:
        return self.features[self.column(node)]

    def value(self, node: int) -> Array:
        """The node's class shares, or its one predicted number."""
        return self.tree.value[node, 0]

    def weight(self, node: int) -> float:
        return self.tree.weighted_n_node_samples[node]

    def branches(self, node: int, decimals: int | None = None) -> list[Branch]:
        """The ways down from a node that is no leaf. Thresholds are exact unless given decimals."""
        tests = self.tests(node, decimals)
        notes = [""] * len(tests) if tests is IS_IT_MISSING else self.notes(node)
        return list(map(Branch, self.tree.children(node), tests, notes))

    def tests(self, node: int, decimals: int | None) -> list[Test]:
        threshold = self.tree.threshold[node]
        column = self.schema.columns[self.column(node)]
        names = self.categories[self.column(node)]
        if threshold == np.inf:
            return IS_IT_MISSING
        if column is None:
            cut = written(threshold, decimals)
            return [Test("<=", cut), Test(">", cut)]
        if isinstance(column, Ranked):
            last_on_left = str(names[int(threshold)])
            return [Test("<=", last_on_left), Test(">", last_on_left)]
        if isinstance(column, Averaged):
            return self.tests_of_statistic(node, names)
        if isinstance(self.tree, MultiwayTree) or not np.isnan(threshold):
            return [Test("=", str(name)) for name in names]
        return tests_of_subset(names, self.tree.listed_categories(node))

    def statistic(self, node: int) -> Array:
        """The target statistic that a node cuts, for each category and then UNSEEN and MISSING."""
        j = self.column(node)
        which = self.schema.places(j).index(self.tree.feature[node])
        return self.schema.columns[j].statistics.means[N_FOLDS, :, which]

    def tests_of_statistic(self, node: int, names: Array) -> list[Test]:
        """Name the categories that part ways with an unseen one, the most extreme first."""
        statistic = self.statistic(node)
        goes_left = statistic <= self.tree.threshold[node]
        apart = np.flatnonzero(goes_left[: len(names)] != goes_left[UNSEEN])
        distance = np.abs(statistic[apart] - statistic[UNSEEN])
        chosen = names[apart[np.argsort(-distance, kind="stable")]]
        tests = [one_of(chosen, MOST_NAMES), none_of(chosen, MOST_NAMES)]
        return tests[::-1] if goes_left[UNSEEN] else tests

    def notes(self, node: int) -> list[str]:
        """Where the rows went that lacked the node's feature."""
        tree = self.tree
        if isinstance(self.schema.columns[self.column(node)], Averaged):
            statistic = self.statistic(node)
            saw_missing = statistic[MISSING] != statistic[UNSEEN]
            goes_left = statistic[MISSING] <= tree.threshold[node]
        elif isinstance(tree, MultiwayTree):
            shares = tree.branch_shares(node) * tree.saw_missing[node]
            return [f" or {share:.0%} of missing" if share else "" for share in shares]
        else:
            saw_missing = tree.saw_missing[node]
            goes_left = tree.missing_go_to_left[node]
        if not saw_missing:
            return ["", ""]
        return [" or missing", ""] if goes_left else ["", " or missing"]
