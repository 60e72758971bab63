"""Schematics of ensembles: bagging, a forest's vote, and trees that fit residuals."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from forestlib.palette import COLORS, INK, MUTED, RULE

Point = tuple[float, float]


def draw_bagging(rows: str, samples: Sequence[str], votes: Sequence[str]) -> Figure:
    """A table with a letter for each row, its bootstrap samples, their trees and their vote."""
    figure, ax = _canvas(7.2, 4.8)
    colours = dict(zip(rows, COLORS, strict=False))
    _label(ax, (3.6, 4.62), "the training rows")
    _cards(ax, (3.6, 4.3), rows, colours)
    places = np.linspace(1.2, 6, len(samples))
    for number, (x, sample, vote) in enumerate(zip(places, samples, votes, strict=True), start=1):
        inner_x = 3.6 + (x - 3.6) / 4
        left_out = ", ".join(row for row in rows if row not in sample)
        _arrow(ax, (inner_x, 4.08), (x, 3.68))
        _label(ax, (x, 3.55), f"sample {number}")
        _cards(ax, (x, 3.25), sample, colours)
        _label(ax, (x, 2.93), f"out of bag: {left_out}", color=MUTED)
        _arrow(ax, (x, 2.78), (x, 2.45))
        _small_tree(ax, (x, 2.35))
        _label(ax, (x + 0.62, 2.33), f"tree {number}")
        _arrow(ax, (x, 1.7), (x, 1.38))
        _box(ax, (x, 1.17), f'"{vote}"', RULE)
        _arrow(ax, (x, 0.95), (inner_x, 0.52))
    winner, count = Counter(votes).most_common(1)[0]
    _box(ax, (3.6, 0.28), f"the vote on a new email: {winner}, by {count} of {len(votes)}", RULE)
    return figure


def draw_vote(forest: Any, case: pd.DataFrame) -> Figure:
    """The path of one row through each tree of depth 2 in `forest`, and the count of votes."""
    n_trees = len(forest.estimators_)
    figure, ax = _canvas(6.6, 0.85 * n_trees + 0.65)
    colours = dict(zip(forest.classes_, COLORS, strict=False))
    votes = []
    for index, member in enumerate(forest.estimators_):
        y = 0.85 * (n_trees - index) + 0.2
        turns, answers, leaf = _follow(member.tree_, case.iloc[0])
        votes.append(forest.classes_[member.tree_.value[leaf].argmax()])
        _label(ax, (0.35, y), f"tree {index + 1}")
        _small_tree(ax, (1.25, y + 0.25), turns, colours[votes[-1]])
        _label(ax, (1.95, y), "\n".join(answers), ha="left", linespacing=1.5)
        _arrow(ax, (4.9, y), (5.3, y))
        _box(ax, (5.9, y), votes[-1], colours[votes[-1]])
    tally = Counter(votes).most_common()
    counts = ", ".join(f"{name} {count}" for name, count in tally)
    _box(ax, (3.3, 0.28), f"the vote: {counts}", colours[tally[0][0]])
    return figure


def draw_rounds(x: np.ndarray, y: np.ndarray, stages: Sequence[np.ndarray], rate: float) -> Figure:
    """A row of panels for each round: the model, a tree on its residuals, and their sum.

    `x` holds consecutive whole numbers, and `stages` the predictions before and after each round.
    """
    n_rounds = len(stages) - 1
    figure, panels = plt.subplots(n_rounds, 3, figsize=(7.6, 2.5 * n_rounds), squeeze=False)
    edges = np.append(x, x[-1] + 1) - 0.5
    span = 1.1 * y.max()
    for m, (before, middle, after) in enumerate(panels, start=1):
        residuals = y - stages[m - 1]
        for ax, stage in ((before, stages[m - 1]), (after, stages[m])):
            ax.vlines(x, stage, y, color=COLORS[4])
            ax.stairs(stage, edges, baseline=None, color=INK, linewidth=2)
            ax.plot(x, y, "o", color=COLORS[0], markersize=7)
            ax.set(ylim=(0, span), xticks=x)
        tree = (stages[m] - stages[m - 1]) / rate
        middle.axhline(0, color=RULE, linewidth=0.8)
        middle.vlines(x, 0, residuals, color=COLORS[4])
        middle.plot(x, residuals, "D", color=COLORS[4], markersize=6)
        middle.stairs(tree, edges, baseline=None, color=COLORS[2], linewidth=2.5)
        middle.set(ylim=(-span / 2, span / 2), xticks=x, ylabel="residual")
        before.set(title=f"Round {m}: $F_{m - 1}$ misses")
        middle.set(title=f"→ $f_{m}$ fits the misses")
        after.set(title=f"→ $F_{m} = F_{m - 1} + {rate:g}\\,f_{m}$")
    return figure


def _follow(tree: Any, row: pd.Series) -> tuple[list[int], list[str], int]:
    """A row's turns (-1 is left, 1 is right), its questions with their answers, and its leaf."""
    turns = []
    answers = []
    node = 0
    while tree.children_left[node] >= 0:
        name = row.index[tree.feature[node]]
        goes_left = row[name] <= tree.threshold[node]
        turns.append(-1 if goes_left else 1)
        answers.append(f"{name} ≤ {tree.threshold[node]:g}? {'yes' if goes_left else 'no'}")
        node = tree.children_left[node] if goes_left else tree.children_right[node]
    return turns, answers, node


def _canvas(width: float, height: float) -> tuple[Figure, Axes]:
    """Blank axes that fill a figure, measured in inches."""
    figure = plt.figure(figsize=(width, height), layout="none")
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    ax.set_axis_off()
    return figure, ax


def _label(ax: Axes, at: Point, text: str, **style: Any) -> None:
    ax.text(*at, text, **{"ha": "center", "va": "center", **style})


def _box(ax: Axes, at: Point, text: str, colour: str, pad: float = 0.4) -> None:
    outline = {"boxstyle": f"round,pad={pad}", "fc": to_rgba(colour, 0.2), "ec": colour}
    _label(ax, at, text, bbox=outline)


def _cards(ax: Axes, centre: Point, letters: str, colours: dict[str, str]) -> None:
    for index, letter in enumerate(letters):
        x = centre[0] + 0.31 * (index - (len(letters) - 1) / 2)
        _box(ax, (x, centre[1]), letter, colours[letter], pad=0.35)


def _arrow(ax: Axes, start: Point, end: Point) -> None:
    ax.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": MUTED})


def _small_tree(ax: Axes, root: Point, path: Sequence[int] = (), colour: str = INK) -> None:
    """A tree of depth 2, with the turns of `path` picked out in `colour`."""

    def trace(turns: Sequence[int], **style: Any) -> None:
        across = np.cumsum([0, *turns] * np.array([0, 0.26, 0.13])[: len(turns) + 1])
        down = 0.26 * np.arange(len(across))
        ax.plot(root[0] + across, root[1] - down, "o-", **style)

    for turns in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        trace(turns, color=RULE, linewidth=1.2, markersize=5)
    if path:
        trace(path, color=colour, linewidth=3, markersize=7)
