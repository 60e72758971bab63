"""Pictures of a model: its tree, and its predictions across a plane.

Matplotlib is imported inside the functions, so that a program that never draws never waits for it.
"""

from typing import Any

import numpy as np
import pandas as pd

from forestlib import palette, wording
from forestlib._input import tables
from forestlib._input.parameters import NONE, integer, number, require

MAX_BOXES, MAX_LEVELS = 200, 20
KEY_STYLE = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 4, "frameon": False}


def plain(names: Any) -> list[str]:
    """Names as Matplotlib must get them, or it would take dollar signs for mathematics."""
    return [str(name).replace("$", r"\$") for name in names]


def plot_tree(
    decision_tree: Any,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    ax: Any = None,
    fontsize: float = 10,
) -> Any:
    """Draw a tree, with a question in each white box and an answer on each branch.

    A box's bar shows the class shares of its n training rows, counted by weight, or for a
    regression tree their mean. A leaf shows its prediction, and "9 of 10" says how many of its rows
    have that class. A dashed box stands for a subtree that is not drawn: one below `max_depth`,
    or below the last whole level that keeps the drawing within 200 boxes and 20 levels.
    A long threshold is never rounded, but cut short with "…"; `export_text` gives it in full.

    Parameters
    ----------
    decision_tree : fitted tree
        A ``DecisionTreeClassifier``, ``DecisionTreeRegressor``, ``ID3Classifier`` or
        ``C45Classifier``.
    max_depth : int, optional
        The depth of the last boxes to draw. The root has depth 0.
    feature_names, class_names : sequence of str, optional
        By default, the training frame's columns and the model's ``classes_``.
    ax : Axes, optional
        Where to draw; the tree shrinks to fit. By default, a new figure of just the right size.
    fontsize : float, default=10
        The size of the questions, in points. In a given `ax`, roughly the largest size.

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
    from matplotlib import patches, pyplot

    from forestlib.diagram import DROP, GAP, HEIGHT, LINE, TITLE, Box, arrange, shorten, width_of

    require("max_depth", max_depth, integer(0) | NONE)
    require("fontsize", fontsize, number(1, 100))
    view = wording.TreeView(decision_tree, feature_names, class_names)
    last = sum(np.cumsum([len(level) for level in view.levels(0)[:MAX_LEVELS]]) <= MAX_BOXES) - 1
    last = last if max_depth is None else min(last, max_depth)
    x = arrange(Box(view, 0, 0, last))
    n_lines = [max(len(b.label.splitlines()) for b in x if b.depth == d) for d in range(last + 1)]
    tops = LINE * np.cumsum(n_lines) + (HEIGHT + DROP) * np.arange(last + 1)
    left, right = min(x[box] - box.room / 2 for box in x), max(x[box] + box.room / 2 for box in x)

    size, inches = np.array([right - left, tops[-1] + HEIGHT + GAP]), fontsize / TITLE / 72
    key = list(map(shorten, view.classes)) if len(view.classes) <= len(palette.COLORS) else []
    room = np.maximum(size, (sum(sorted(width_of(name) + 32 for name in key)[-4:]), 0))
    room += 14, 14 + 19 * np.ceil(len(key) / 4)  # for margins, and four classes to a line below
    ax = ax or pyplot.subplots(figsize=room * inches, layout="constrained")[1]
    for box in x:
        box.draw(ax, x, tops)
    if key:
        swatches = [patches.Patch(color=color) for color in palette.COLORS[: len(key)]]
        ax.legend(swatches, plain(key), **KEY_STYLE, handlelength=0.7, fontsize=0.9 * fontsize)
    # In roomy axes, leave a margin rather than blow the tree up.
    width = max(room[0] - 14, ax.bbox.width / (ax.figure.dpi * inches))
    ax.set_xlim((left + right - width) / 2, (left + right + width) / 2)
    ax.set(ylim=(size[1] - GAP / 2, -GAP / 2), aspect="equal", anchor="N")
    ax.set_axis_off()
    return ax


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
    from matplotlib import colors, pyplot

    table, y = tables.as_table(X), np.ravel(y)
    schema = tables.learn_schema(table, y, np.ones(len(table)), 0, "subsets")
    if table.shape != (len(y), 2) or not schema.is_numeric:
        raise ValueError(f"X must have two numeric columns and, like y, {len(y)} rows.")
    points = schema.encode(table)
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    margin = np.where(high > low, 0.05 * (high - low), 0.5)
    across, up = np.linspace(low - margin, high + margin, 300).T
    grid = np.column_stack([axis.ravel() for axis in np.meshgrid(across, up)])
    names = getattr(table, "columns", getattr(model, "feature_names_in_", ["x₀", "x₁"]))
    grid = pd.DataFrame(grid, columns=names) if hasattr(model, "feature_names_in_") else grid
    predicted, ax = model.predict(grid).reshape(len(up), len(across)), ax or pyplot.subplots()[1]

    dots = {"s": np.clip(6000 / len(y), 6, 28), "edgecolors": "white", "linewidths": 0.5}
    image = {"extent": (*across[[0, -1]], *up[[0, -1]]), "origin": "lower", "aspect": "auto"}
    if hasattr(model, "classes_"):
        wins, classes = predicted[..., None] == model.classes_, dict.fromkeys([*model.classes_, *y])
        fills = np.resize(colors.to_rgba_array(palette.COLORS)[:, :3], (len(classes), 3))
        shares = model.predict_proba(grid).reshape(wins.shape) if proba else wins
        ax.imshow(np.clip(0.7 + 0.3 * shares @ fills[: len(model.classes_)], 0, 1), **image)
        for region in np.moveaxis(wins, 2, 0):
            ax.contour(across, up, region, [0.5], colors=palette.INK, linewidths=0.5, zorder=0.5)
        keys = [ax.scatter(*points[y == c].T, c=[fills[k]], **dots) for k, c in enumerate(classes)]
        ax.legend(keys, plain(classes))
    else:
        scale = colors.Normalize(min(y.min(), predicted.min()), max(y.max(), predicted.max()))
        ax.figure.colorbar(ax.imshow(predicted, palette.SEQUENTIAL, scale, **image), ax=ax)
        ax.scatter(*points.T, c=y, cmap=palette.SEQUENTIAL, norm=scale, **dots)
    ax.set(xlabel=plain(names)[0], ylabel=plain(names)[1])
    return ax
