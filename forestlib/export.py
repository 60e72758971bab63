"""A tree's rules as indented text."""

from dataclasses import dataclass
from typing import Any

from forestlib._input.parameters import FLAG, NONE, integer, require
from forestlib.wording import TreeView, exactly


@dataclass(frozen=True)
class Visit:
    """A node that has yet to be written."""

    node: int
    depth: int
    way_in: str  # the line of the branch that leads to it


def prediction(view: TreeView, node: int, decimals: int | None, show_weights: bool) -> str:
    """What a leaf says."""
    style = ".7g" if decimals is None else f".{decimals}f"
    value = view.value(node)
    if not view.classes:
        return f"value: [{value[0]:{style}}]"
    verdict = f"class: {view.classes[value.argmax()]}"
    if not show_weights:
        return verdict
    weights = ", ".join(f"{weight:{style}}" for weight in value * view.weight(node))
    return f"weights: [{weights}] {verdict}"


def export_text(
    decision_tree: Any,
    *,
    feature_names: Any = None,
    class_names: Any = None,
    max_depth: int | None = 10,
    spacing: int = 3,
    decimals: int | None = None,
    show_weights: bool = False,
) -> str:
    """Write out a tree's rules, one line for each branch and each leaf.

    Unless you ask for `decimals`, thresholds are not rounded, so a row that you follow by hand ends
    where the model sends it. Where training met missing values, the rules say which way they go.
    A split of many rare categories names ten of them, and counts the rest.

    Parameters
    ----------
    decision_tree : fitted tree
        A ``DecisionTreeClassifier``, ``DecisionTreeRegressor``, ``ID3Classifier`` or
        ``C45Classifier``.
    feature_names, class_names : sequence of str, optional
        By default, the training frame's columns and the model's ``classes_``.
    max_depth : int or None, default=10
        Summarise the questions that lie deeper than this. None writes the whole tree.
    spacing : int, default=3
        How many characters each level is indented by.
    decimals : int, optional
        Round thresholds, predictions and weights to this many decimals.
    show_weights : bool, default=False
        Give each leaf's training weight in each class.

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
    require("spacing", spacing, integer(1, 100))
    require("decimals", decimals, integer(0, 100) | NONE)
    require("show_weights", show_weights, FLAG)
    view = TreeView(decision_tree, feature_names, class_names)

    def write(threshold: float) -> str:
        return exactly(threshold) if decimals is None else f"{threshold:.{decimals}f}"

    lines = []
    # A stack in place of recursion, which Python would stop at a depth of 1,000.
    pending = [Visit(node=0, depth=0, way_in="")]
    while pending:
        visit = pending.pop()
        lines.append(visit.way_in)
        start = ("|" + " " * spacing) * visit.depth + "|" + "-" * spacing
        if view.is_leaf(visit.node):
            lines.append(f"{start} {prediction(view, visit.node, decimals, show_weights)}\n")
        elif max_depth is not None and visit.depth > max_depth:
            lines.append(f"{start} truncated branch of depth {len(view.levels(visit.node))}\n")
        else:
            for branch in reversed(view.branches(visit.node, write)):
                line = f"{start} {view.feature(visit.node)} {branch.condition}{branch.note}\n"
                pending.append(Visit(branch.child, visit.depth + 1, line))
    return "".join(lines)
