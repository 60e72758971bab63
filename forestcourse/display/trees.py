"""Spare drawings of a small binary tree, for figures in which `plot_tree` would be too small."""

from collections.abc import Collection, Mapping
from typing import Any

from matplotlib.axes import Axes

from forestlib.palette import INK, RULE

FADED = 0.22  # the opacity of a pruned node

Point = tuple[float, float]
Wall = tuple[Point, Point]


def walls(tree: Any, lower_left: Point, upper_right: Point, node: int = 0) -> dict[int, Wall]:
    """The two ends of each split's wall, for a tree on two features that divides this rectangle."""
    if not tree.children(node):
        return {}
    start = list(lower_left)
    end = list(upper_right)
    start[tree.feature[node]] = end[tree.feature[node]] = tree.threshold[node]
    wall = (start[0], start[1]), (end[0], end[1])
    left, right = tree.children(node)
    return (
        {node: wall}
        | walls(tree, lower_left, wall[1], left)
        | walls(tree, wall[0], upper_right, right)
    )


def draw_walls(ax: Axes, tree: Any, bold: Collection[int] = ()) -> None:
    """Draw every wall on a map of regions, also those between leaves that predict one class."""
    left, right = ax.get_xlim()
    bottom, top = ax.get_ylim()
    for node, ends in walls(tree, (left, bottom), (right, top)).items():
        across, up = zip(*ends, strict=True)
        width = 2.5 if node in bold else 0.8
        ax.plot(across, up, color=INK, lw=width, solid_capstyle="butt", scalex=False, scaley=False)


def places(tree: Any, node: int = 0, first_column: int = 0, depth: int = 0) -> dict[int, Point]:
    """The column and depth of each node. Leaves take a column each, and a split lies midway."""
    if not tree.children(node):
        return {node: (first_column, depth)}
    left, right = tree.children(node)
    below = places(tree, left, first_column, depth + 1)
    next_column = int(max(column for column, _ in below.values())) + 1
    below |= places(tree, right, next_column, depth + 1)
    return {node: ((below[left][0] + below[right][0]) / 2, depth)} | below


def sketch_tree(
    ax: Axes,
    tree: Any,
    labels: Mapping[int, str],
    fills: Mapping[int, str],
    faded: Collection[int] = (),
    fontsize: float = 12,
) -> None:
    """Draw the nodes that have `labels`, each at its place in the whole tree.

    A node is white unless it is in `fills`. Since no node moves, frames of a slider line up.
    """
    place = places(tree)
    for node, label in labels.items():
        is_faded = node in faded
        box = {
            "boxstyle": "round,pad=0.22",
            "facecolor": fills.get(node, "white"),
            "edgecolor": (RULE, FADED if is_faded else 1),
        }
        ink = (INK, FADED if is_faded else 1)
        ax.text(*place[node], label, ha="center", va="center", size=fontsize, color=ink, bbox=box)
        if node > 0:
            across, down = zip(place[tree.parent[node]], place[node], strict=True)
            ax.plot(across, down, color=ink, lw=1)
    ax.set(xlim=(-0.6, tree.n_leaves - 0.4), ylim=(tree.max_depth + 0.4, -0.5))
    ax.set_axis_off()
