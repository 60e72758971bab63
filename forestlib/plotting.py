"""Pictures of a model: its tree, and its predictions across a plane.

Matplotlib is imported inside the functions, so that a program that never draws never waits for it.
"""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from forestlib import palette
from forestlib._engine.jit import Array
from forestlib._input import tables
from forestlib._input.parameters import NONE, integer, number, require
from forestlib.node_details import Details
from forestlib.wording import TreeView

MAX_BOXES = 200
MAX_LEVELS = 20
KEY_COLUMNS = 4
GRID_SIZE = 300  # predictions along each side of the plane

# In points.
INCH = 72
MARGIN = 14
SWATCH = 32  # the width of an entry in the key, less its text
KEY_LINE = 19


def plain(names: Any) -> list[str]:
    """Names as Matplotlib must get them, or it would take dollar signs for mathematics."""
    return [str(name).replace("$", r"\$") for name in names]


def last_depth(view: TreeView, max_depth: int | None) -> int:
    """The depth of the last whole level that fits within the limits."""
    n_boxes = np.cumsum([len(level) for level in view.levels(0)[:MAX_LEVELS]])
    deepest = int(np.sum(n_boxes <= MAX_BOXES)) - 1
    return deepest if max_depth is None else min(deepest, max_depth)


def current_or_new_axes(width: float, height: float) -> Any:
    """The current axes if they are empty; otherwise those of a new figure of so many inches."""
    from matplotlib import pyplot

    if pyplot.get_fignums() and not pyplot.gca().has_data():
        return pyplot.gca()
    return pyplot.figure(figsize=(width, height), layout="constrained").subplots()


def draw_key(ax: Any, names: list[str], fontsize: float) -> None:
    from matplotlib import patches

    ax.legend(
        [patches.Patch(color=color) for color in palette.COLORS[: len(names)]],
        plain(names),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=KEY_COLUMNS,
        frameon=False,
        handlelength=0.7,
        fontsize=fontsize,
    )


def plot_tree(
    decision_tree: Any,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    impurity: bool = False,
    node_ids: bool = False,
    proportion: bool = False,
    rounded: bool = True,
    precision: int | None = None,
    ax: Any = None,
    fontsize: float | None = None,
) -> Any:
    """Draw a tree, with a question in each white box and an answer on each branch.

    A box's bar shows the class shares of its n training rows, counted by weight, or for a
    regression tree their mean. A leaf shows its prediction, and "9 of 10" says how many of its rows
    have that class. A dashed box stands for a subtree that is not drawn: one below `max_depth`,
    or below the last whole level that keeps the drawing within 200 boxes and 20 levels.

    Parameters
    ----------
    decision_tree : fitted tree
        A ``DecisionTreeClassifier``, ``DecisionTreeRegressor``, ``ID3Classifier`` or
        ``C45Classifier``.
    max_depth : int, optional
        The depth of the last boxes to draw. The root has depth 0.
    feature_names : sequence of str, optional
        By default, the training frame's columns.
    class_names : sequence of str or True, optional
        By default, the model's ``classes_``. True names them y[0], y[1] and so on.
    label : {"all", "root", "none"}
        Which boxes say what their numbers are, as in "gini = 0.5".
    filled : bool, default=False
        Colour every box by its majority class, the more strongly the purer it is. In a regression
        tree, the higher the value the stronger the colour.
    impurity : bool, default=False
        Show each node's impurity.
    node_ids : bool, default=False
        Show each node's number in ``tree_``.
    proportion : bool, default=False
        Show the percentage of the training rows in each node, and its class shares.
    rounded : bool, default=True
        Round the boxes' corners.
    precision : int, optional
        Round thresholds, values and impurities to this many decimals. By default a long threshold
        is not rounded, but cut short with "…"; `export_text` gives it in full.
    ax : Axes, optional
        Where to draw; the tree shrinks to fit. By default, the current axes if nothing is drawn in
        them yet, and otherwise a new figure of just the right size.
    fontsize : float, optional
        The largest size of the questions, in points. By default 10, or more in a large figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from forestlib import ID3Classifier
    >>> from forestlib.datasets import load_weather
    >>> ax = plot_tree(ID3Classifier().fit(*load_weather()), ax=Figure().subplots())
    >>> [text.get_text() for text in ax.texts[:5]]
    ['outlook?', 'n = 14', 'overcast', 'rainy', 'sunny']
    """
    from forestlib.diagram import GAP, SMALL_SIZE, TITLE_SIZE, BoxMaker, Diagram, shorten, width_of

    require("max_depth", max_depth, integer(0) | NONE)
    require("fontsize", fontsize, number(1, 100) | NONE)
    details = Details(label, filled, impurity, node_ids, proportion, rounded, precision)
    view = TreeView(decision_tree, feature_names, class_names, most_names=3)
    root = BoxMaker(view, details, last_depth(view, max_depth)).box(0)
    diagram = Diagram(root, details)

    has_key = len(view.classes) <= len(palette.COLORS)  # beyond that, colours repeat
    key = [shorten(name) for name in view.classes] if has_key else []
    widest_entries = sorted(width_of(name) + SWATCH for name in key)[-KEY_COLUMNS:]
    width = max(diagram.width, sum(widest_entries))
    height = diagram.height + KEY_LINE * ceil(len(key) / KEY_COLUMNS)

    zoom = (fontsize or TITLE_SIZE) / TITLE_SIZE
    if ax is None:
        ax = current_or_new_axes(zoom * (width + MARGIN) / INCH, zoom * (height + MARGIN) / INCH)
    elif ax.has_data():
        ax.clear()
    room = ax.bbox.size / ax.figure.dpi * INCH
    if fontsize is None:
        zoom = max(1, min(room[0] / (9 * INCH), room[0] / width, room[1] / height))

    diagram.draw(ax)
    if key:
        draw_key(ax, key, zoom * SMALL_SIZE)
    # In roomy axes, leave a margin rather than blow the tree up.
    width = max(width, room[0] / zoom)
    middle = (diagram.left + diagram.right) / 2
    ax.set_xlim(middle - width / 2, middle + width / 2)
    ax.set_ylim(diagram.height - GAP / 2, -GAP / 2)
    ax.set_aspect("equal", anchor="N")
    ax.set_axis_off()
    return ax


@dataclass
class Plane:
    """A grid of points that covers the rows, with a margin."""

    across: Array
    up: Array
    rows: Any  # its points, as a table for the model

    @classmethod
    def around(cls, points: Array, columns: Any) -> "Plane":
        low = np.nanmin(points, axis=0)
        high = np.nanmax(points, axis=0)
        margin = np.where(high > low, 0.05 * (high - low), 0.5)
        across, up = np.linspace(low - margin, high + margin, GRID_SIZE).T
        rows = np.column_stack([axis.ravel() for axis in np.meshgrid(across, up)])
        return cls(across, up, rows if columns is None else pd.DataFrame(rows, columns=columns))

    def paint(self, ax: Any, pixels: Array, **style: Any) -> Any:
        extent = (self.across[0], self.across[-1], self.up[0], self.up[-1])
        return ax.imshow(pixels, extent=extent, origin="lower", aspect="auto", **style)


def scatter(ax: Any, points: Array, n_rows: int, **style: Any) -> Any:
    size = np.clip(6000 / n_rows, 6, 28)
    return ax.scatter(*points.T, s=size, edgecolors="white", linewidths=0.5, **style)


def paint_classes(ax: Any, model: Any, plane: Plane, points: Array, y: Array, proba: bool) -> None:
    from matplotlib import colors

    predicted = model.predict(plane.rows).reshape(GRID_SIZE, GRID_SIZE)
    wins = predicted[..., None] == model.classes_
    shares = model.predict_proba(plane.rows).reshape(wins.shape) if proba else wins
    classes = list(dict.fromkeys([*model.classes_, *y]))  # y may have some that the model lacks
    fills = np.resize(colors.to_rgba_array(palette.COLORS)[:, :3], (len(classes), 3))

    blend = shares @ fills[: len(model.classes_)]
    plane.paint(ax, np.clip(0.7 + 0.3 * blend, 0, 1))
    for region in np.moveaxis(wins, 2, 0):
        outline = {"colors": palette.INK, "linewidths": 0.5, "zorder": 0.5}
        ax.contour(plane.across, plane.up, region, [0.5], **outline)
    dots = [scatter(ax, points[y == name], len(y), c=[fills[k]]) for k, name in enumerate(classes)]
    ax.legend(dots, plain(classes))


def paint_values(ax: Any, model: Any, plane: Plane, points: Array, y: Array) -> None:
    from matplotlib import colors

    predicted = model.predict(plane.rows).reshape(GRID_SIZE, GRID_SIZE)
    scale = colors.Normalize(min(y.min(), predicted.min()), max(y.max(), predicted.max()))
    image = plane.paint(ax, predicted, cmap=palette.SEQUENTIAL, norm=scale)
    ax.figure.colorbar(image, ax=ax)
    scatter(ax, points, len(y), c=y, cmap=palette.SEQUENTIAL, norm=scale)


def plot_regions(model: Any, X: Any, y: Any, ax: Any = None, *, proba: bool = False) -> Any:
    """Colour the plane by what a model predicts there, and scatter the rows on top.

    Parameters
    ----------
    model : fitted classifier or regressor
        Any model with scikit-learn's interface that was fitted on two numeric columns.
    X : array-like or frame of shape (n_samples, 2)
        The rows to show. Those with a missing cell have no place in the plane, and are left out.
    y : array-like of shape (n_samples,)
        Their classes or values.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    proba : bool, default=False
        Blend the classes' colours by ``predict_proba``, to show how sure a classifier is.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from forestlib import DecisionTreeClassifier
    >>> X, y = pd.DataFrame({"width": [1, 2, 3], "height": [5, 4, 6]}), ["a", "a", "b"]
    >>> ax = plot_regions(DecisionTreeClassifier().fit(X, y), X, y, Figure().subplots())
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('width', 'height')
    """
    from matplotlib import pyplot

    table = tables.as_table(X)
    y = np.ravel(y)
    schema = tables.learn_schema(table, y, np.ones(len(table)), 0, "subsets")
    if table.shape != (len(y), 2) or not schema.is_numeric:
        raise ValueError(f"X must have two numeric columns and, like y, {len(y)} rows.")
    points = schema.encode(table)
    names = getattr(table, "columns", getattr(model, "feature_names_in_", ["x₀", "x₁"]))
    plane = Plane.around(points, names if hasattr(model, "feature_names_in_") else None)

    if ax is None:
        ax = pyplot.figure().subplots()
    if hasattr(model, "classes_"):
        paint_classes(ax, model, plane, points, y, proba)
    else:
        paint_values(ax, model, plane, points, y)
    ax.set(xlabel=plain(names)[0], ylabel=plain(names)[1])
    return ax
