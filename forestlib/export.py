"""A tree as rules in the user's own words, whether it is binary or multiway."""

from typing import Any

import numpy as np

from forestlib import multiway
from forestlib._input import base
from forestlib._input.parameters import NONE, integer, require, rule

IS_IT_MISSING = ["is not missing", "is missing"]


def chosen_names(parameter: str, given: Any, default: Any) -> list[str]:
    """The names that the user gave, if any, as text."""
    if given is not None and len(given) != len(default):
        raise ValueError(f"{parameter} must hold {len(default)} names; got {len(given)}.")
    return [str(name) for name in (default if given is None else given)]


def membership(names: np.ndarray, one: str = "=", several: str = "in") -> str:
    return f"{one} {names[0]}" if len(names) == 1 else f"{several} {{{', '.join(map(str, names))}}}"


class TreeView:
    """A model's tree, with names in place of column numbers, class numbers and category codes.

    Examples
    --------
    >>> from forestlib import ID3Classifier
    >>> from forestlib.datasets import load_weather
    >>> TreeView(ID3Classifier().fit(*load_weather()), None, None).tests(0)
    ['= overcast', '= rainy', '= sunny']
    """

    def __init__(self, model: Any, feature_names: Any, class_names: Any) -> None:
        require("decision_tree", model, rule(base.SingleTree, "a single forestlib tree"))
        self.tree, self.categories, n = model.tree_, model.categories_, model.n_features_in_
        columns = getattr(model, "feature_names_in_", [f"feature_{j}" for j in range(n)])
        self.features = chosen_names("feature_names", feature_names, columns)
        self.classes = chosen_names("class_names", class_names, getattr(model, "classes_", []))

    def levels(self, node: int) -> list[list[int]]:
        """The node, its children, their children and so on."""
        levels = [[node]]
        while below := [child for parent in levels[-1] for child in self.tree.children(parent)]:
            levels.append(below)
        return levels

    def tests(self, node: int) -> list[str]:
        """What follows the feature's name on each branch, such as "<= 2.5" or "in {red, blue}"."""
        threshold, names = self.tree.threshold[node], self.categories[self.tree.feature[node]]
        if names is None or threshold == np.inf:
            cut = repr(float(threshold)).removesuffix(".0")  # short, yet the very same number
            return IS_IT_MISSING if threshold == np.inf else [f"<= {cut}", f"> {cut}"]
        if isinstance(self.tree, multiway.MultiwayTree) or not np.isnan(threshold):
            return [f"= {name}" for name in names]
        chosen, rest = names[listed := self.tree.listed_categories(node)], np.delete(names, listed)
        if len(rest) > max(len(chosen), 3):
            return [membership(chosen), membership(chosen, "!=", "not in")]
        return [membership(chosen), membership(rest)] if len(rest) else IS_IT_MISSING

    def branches(self, node: int) -> list[tuple[int, str, str]]:
        """Each child, its test, and a note such as " or missing" if such rows came that way."""
        tree, tests = self.tree, self.tests(node)
        if not tree.saw_missing[node] or tests is IS_IT_MISSING:
            notes = [""] * len(tests)
        elif isinstance(tree, multiway.MultiwayTree):
            notes = [f" or {s:.0%} of missing" if s else "" for s in tree.branch_shares(node)]
        else:
            notes = [" or missing", ""] if tree.missing_go_to_left[node] else ["", " or missing"]
        return list(zip(tree.children(node), tests, notes, strict=True))


def export_text(
    decision_tree: Any, *, feature_names: Any = None, class_names: Any = None, max_depth: Any = 10
) -> str:
    """Write out a tree's rules, one line for each branch and each leaf.

    Thresholds are never rounded, so a row that you follow by hand ends where the model sends it.
    Where training met missing values, the rules say which way they go.

    Parameters
    ----------
    decision_tree : fitted tree
        A ``DecisionTreeClassifier``, ``DecisionTreeRegressor``, ``ID3Classifier`` or
        ``C45Classifier``.
    feature_names, class_names : sequence of str, optional
        By default, the training frame's columns and the model's ``classes_``.
    max_depth : int or None, default=10
        Summarise the questions that lie deeper than this. None writes the whole tree.

    Examples
    --------
    >>> from forestlib import C45Classifier
    >>> from forestlib.datasets import load_weather
    >>> print(export_text(C45Classifier().fit(*load_weather(numeric=True))), end="")
    |--- outlook = overcast
    |   |--- class: yes
    |--- outlook = rainy
    |   |--- windy = False
    |   |   |--- class: yes
    |   |--- windy = True
    |   |   |--- class: no
    |--- outlook = sunny
    |   |--- humidity <= 75
    |   |   |--- class: yes
    |   |--- humidity > 75
    |   |   |--- class: no
    """
    require("max_depth", max_depth, integer(0) | NONE)
    view = TreeView(decision_tree, feature_names, class_names)
    # A stack in place of recursion, which Python would stop at a depth of 1,000.
    lines, pending = [], [(0, 0, "")]
    while pending:
        node, depth, way_in = pending.pop()
        start, value = "|   " * depth + "|--- ", view.tree.value[node, 0]
        if not view.tree.children(node) and view.classes:
            lines.append(f"{way_in}{start}class: {view.classes[value.argmax()]}\n")
        elif not view.tree.children(node):
            lines.append(f"{way_in}{start}value: [{value[0]:.7g}]\n")
        elif max_depth is not None and depth > max_depth:
            lines.append(f"{way_in}{start}truncated branch of depth {len(view.levels(node))}\n")
        else:
            lines.append(way_in)
            name, ways = view.features[view.tree.feature[node]], reversed(view.branches(node))
            pending += [(to, depth + 1, f"{start}{name} {test}{note}\n") for to, test, note in ways]
    return "".join(lines)
