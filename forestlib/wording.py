"""A fitted tree's splits in the user's own words, whether the tree is binary or multiway."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import entropy

from forestlib._engine.jit import Array
from forestlib._input import base
from forestlib._input.categories import MISSING, UNSEEN
from forestlib._input.columns import Averaged, Ranked
from forestlib._input.parameters import require, rule
from forestlib.multiway import MultiwayTree
from forestlib.target_statistics import N_FOLDS

Writer = Callable[[float], str]  # turns a threshold into text


@dataclass(frozen=True)
class Condition:
    """What follows a feature's name on a branch, such as "<= 2.5" or "in {red, blue}"."""

    relation: str
    operand: str

    def __str__(self) -> str:
        return f"{self.relation} {self.operand}"


@dataclass(frozen=True)
class Branch:
    """The way from a node to one of its children."""

    child: int
    condition: Condition
    note: str  # such as " or missing", if such rows came this way in training


IS_IT_MISSING = [Condition("is", "not missing"), Condition("is", "missing")]


def chosen_names(parameter: str, given: Any, default: Any) -> list[str]:
    """The names that the user gave, if any, as text."""
    if given is None:
        given = default
    if len(given) != len(default):
        raise ValueError(f"{parameter} must hold {len(default)} names; got {len(given)}.")
    return [str(name) for name in given]


def exactly(number: float) -> str:
    """Short, and yet the very same number."""
    return repr(float(number)).removesuffix(".0")


def one_of(names: Array, most: int | None = None) -> Condition:
    if len(names) == 1:
        return Condition("=", str(names[0]))
    shown = [str(name) for name in names[:most]]
    if len(shown) < len(names):
        shown.append(f"... {len(names) - len(shown):,} more")
    return Condition("in", "{" + ", ".join(shown) + "}")


def none_of(names: Array, most: int | None = None) -> Condition:
    condition = one_of(names, most)
    return Condition("!=" if condition.relation == "=" else "not in", condition.operand)


def conditions_of_subset(names: Array, listed: Array) -> list[Condition]:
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
    >>> view.feature(0), [str(branch.condition) for branch in view.branches(0)]
    ('outlook', ['= overcast', '= rainy', '= sunny'])
    """

    def __init__(
        self,
        model: Any,
        feature_names: Any = None,
        class_names: Any = None,
        unnamed: str = "feature_{}",
        most_names: int = 10,
    ) -> None:
        require("decision_tree", model, rule(base.SingleTree, "a single forestlib tree"))
        self.most_names = most_names  # for a target statistic, which may part thousands
        self.tree = model.tree_
        self.schema = model._schema
        self.categories = model.categories_
        self.sources = self.schema.sources
        numbered = [unnamed.format(j) for j in range(model.n_features_in_)]
        columns = getattr(model, "feature_names_in_", numbered)
        self.features = chosen_names("feature_names", feature_names, columns)
        self.classes: list[str] = []  # a regression tree has none, and ignores any given
        if hasattr(model, "classes_"):
            if class_names is True:
                class_names = [f"y[{k}]" for k in range(len(model.classes_))]
            elif class_names is False:
                class_names = None
            self.classes = chosen_names("class_names", class_names, model.classes_)
        self.value_range = (self.tree.value.min(), self.tree.value.max())
        self.criterion = "entropy" if isinstance(self.tree, MultiwayTree) else model.criterion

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

    def n_rows(self, node: int) -> float:
        """The training rows there. A multiway tree divides rows, and so knows only their weight."""
        if isinstance(self.tree, MultiwayTree):
            return self.weight(node)
        return self.tree.n_node_samples[node]

    def impurity(self, node: int) -> float:
        """By the measure that `criterion` names."""
        if isinstance(self.tree, MultiwayTree):
            return entropy(self.value(node), base=2)
        return self.tree.impurity[node]

    def branches(self, node: int, write: Writer = exactly) -> list[Branch]:
        """The ways down from a node that is no leaf."""
        conditions = self.conditions(node, write)
        notes = [""] * len(conditions) if conditions is IS_IT_MISSING else self.notes(node)
        return list(map(Branch, self.tree.children(node), conditions, notes))

    def conditions(self, node: int, write: Writer) -> list[Condition]:
        threshold = self.tree.threshold[node]
        column = self.schema.columns[self.column(node)]
        names = self.categories[self.column(node)]
        if threshold == np.inf:
            return IS_IT_MISSING
        if column is None:
            cut = write(threshold)
            return [Condition("<=", cut), Condition(">", cut)]
        if isinstance(column, Ranked):
            last_on_left = str(names[int(threshold)])
            return [Condition("<=", last_on_left), Condition(">", last_on_left)]
        if isinstance(column, Averaged):
            return self.conditions_of_statistic(node, names)
        if isinstance(self.tree, MultiwayTree) or not np.isnan(threshold):
            return [Condition("=", str(name)) for name in names]
        return conditions_of_subset(names, self.tree.listed_categories(node))

    def statistic(self, node: int) -> Array:
        """The target statistic that a node cuts, for each category and then UNSEEN and MISSING."""
        j = self.column(node)
        which = self.schema.places(j).index(self.tree.feature[node])
        return self.schema.columns[j].statistics.means[N_FOLDS, :, which]

    def conditions_of_statistic(self, node: int, names: Array) -> list[Condition]:
        """Name the categories that part ways with an unseen one, the most extreme first."""
        statistic = self.statistic(node)
        goes_left = statistic <= self.tree.threshold[node]
        apart = np.flatnonzero(goes_left[: len(names)] != goes_left[UNSEEN])
        distance = np.abs(statistic[apart] - statistic[UNSEEN])
        chosen = names[apart[np.argsort(-distance, kind="stable")]]
        conditions = [one_of(chosen, self.most_names), none_of(chosen, self.most_names)]
        return conditions[::-1] if goes_left[UNSEEN] else conditions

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
