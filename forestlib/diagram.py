"""The boxes and branches of `plot_tree`. Lengths are in points at full size, and y runs down."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib import colormaps, colors, font_manager, patches, text, textpath

from forestlib import node_details
from forestlib.node_details import Details, class_color, tint
from forestlib.palette import GRID, INK, MUTED, RULE, SEQUENTIAL
from forestlib.wording import Branch, TreeView, exactly

TITLE_SIZE = 10
SMALL_SIZE = 9
LINE = 11  # the height of a line of text

# From a box's top down to its title, its bar and its first caption.
TITLE_Y = 10.5
BAR_Y = 19
CAPTION_Y = 32.5
BAR_HEIGHT = 6
PLAIN_HEIGHT = 40  # of a box with one caption
PAD = 6  # inside a box
GAP = 8  # between boxes
DROP = 26  # from a box down to the labels of its branches
ELBOW = 10  # from a box down to where its branches part
LEAF_TINT = 0.15


class Label(text.Text):
    """Centred text that shrinks and grows with its axes, and so fits its box in any layout."""

    def __init__(self, x: float, y: float, words: str, **style: Any) -> None:
        style = {"color": INK, "ha": "center", "va": "center", **style}
        super().__init__(x, y, words, parse_math=False, usetex=False, in_layout=False, **style)

    def draw(self, renderer: Any) -> None:
        scale = self.get_transform().get_matrix()[0, 0] / renderer.points_to_pixels(1)
        full_size = TITLE_SIZE if self.get_fontweight() == "bold" else SMALL_SIZE
        self.set_fontsize(max(1, scale * full_size))
        super().draw(renderer)


def width_of(words: str, size: float = SMALL_SIZE, weight: Any = "normal") -> float:
    font = font_manager.FontProperties(size=size, weight=weight)
    measure = textpath.text_to_path.get_text_width_height_descent
    return max(measure(line, font, ismath=False)[0] for line in words.split("\n"))


def shorten(name: str) -> str:
    """A name on one line and within 40 characters, with an ellipsis for its middle."""
    name = " ".join(name.split())
    return name if len(name) <= 40 else f"{name[:25]}…{name[-14:]}"


def roughly(number: float) -> str:
    """A number to three significant digits, or in full down to its units."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e12 else f"{number:.3g}"


def first_digits(threshold: float) -> str:
    """Digits are dropped, never rounded, so those that remain are the threshold's own.

    Examples
    --------
    >>> first_digits(0.0123456789)
    '0.0123…'
    """
    return re.sub(r"^(-?\d+\.0*+\d{3})\d{4,}", r"\1…", exactly(threshold))


def branch_label(branch: Branch) -> str:
    """A branch's test, made narrow. An ellipsis marks whatever is left out."""
    relation = branch.condition.relation
    operand = branch.condition.operand
    if relation in ("!=", "not in"):
        words = "any other"
    elif relation == "in":
        words = operand[1:-1]  # without the braces
    elif relation == "=":
        words = operand
    else:
        words = f"{relation.replace('<=', '≤')} {operand}"
    lines = textwrap.wrap(words, 24, max_lines=4, placeholder=" …", break_on_hyphens=False)
    return "\n".join(lines + textwrap.wrap(branch.note.strip(), 12))


@dataclass
class Segment:
    """A stretch of a box's bar."""

    share: float
    color: str


@dataclass(eq=False)
class Box:
    """A node as it is drawn, and the boxes below it."""

    depth: int
    label: str  # of the branch that leads here; it stands on top of the box
    title: str
    captions: list[str]
    bar: list[Segment]
    fill: str
    border: str
    is_dashed: bool
    below: list["Box"]
    width: float = field(init=False)
    room: float = field(init=False)  # the width that it needs among its neighbours

    def __post_init__(self) -> None:
        widths = [width_of(self.title, TITLE_SIZE, "bold"), *map(width_of, self.captions)]
        self.width = max(*widths, 30) + 2 * PAD
        self.room = max(self.width, width_of(self.label)) + GAP

    @property
    def height(self) -> float:
        return PLAIN_HEIGHT + LINE * (len(self.captions) - 1)

    @property
    def label_height(self) -> float:
        return LINE * len(self.label.splitlines())


@dataclass
class BoxMaker:
    """Decides what each node's box says and how it is coloured."""

    view: TreeView
    details: Details
    last_depth: int

    def box(self, node: int, depth: int = 0, label: str = "") -> Box:
        """The box of a node, with all those below it."""
        is_leaf = self.view.is_leaf(node)
        is_summary = not is_leaf and depth == self.last_depth
        below = []
        if not is_leaf and not is_summary:
            write = first_digits if self.details.precision is None else self.details.number
            for branch in self.view.branches(node, write):
                below.append(self.box(branch.child, depth + 1, branch_label(branch)))
        return Box(
            depth=depth,
            label=label,
            title=self.title(node),
            captions=self.captions(node, is_summary),
            bar=self.bar(node),
            fill=self.fill(node),
            border=self.color(node) if is_leaf and not self.details.filled else RULE,
            is_dashed=is_summary,
            below=below,
        )

    def title(self, node: int) -> str:
        value = self.view.value(node)
        if not self.view.is_leaf(node):
            return f"{shorten(self.view.feature(node))}?"
        if self.view.classes:
            return shorten(self.view.classes[value.argmax()])
        if self.details.precision is None:
            return roughly(value[0])
        return self.details.number(value[0])

    def size(self, node: int) -> str:
        weight = self.view.weight(node)
        if self.details.proportion:
            percentage = node_details.percentage_of_rows(self.view, node)
            return self.details.labelled(node, "n = ", percentage)
        if self.view.is_leaf(node) and self.view.classes and weight > 0:
            return f"{roughly(weight * self.view.value(node).max())} of {roughly(weight)}"
        return self.details.labelled(node, "n = ", roughly(weight))

    def captions(self, node: int, is_summary: bool) -> list[str]:
        captions = [self.size(node)]
        if is_summary:
            captions[0] += f" · {self.view.count_leaves(node):,} leaves"
        if self.details.proportion and self.view.classes:
            captions += textwrap.wrap(self.details.value_line(self.view, node), 32)
        if self.details.impurity:
            captions.append(self.details.impurity_line(self.view, node))
        if self.details.node_ids:
            captions.append(self.details.id_line(node))
        return captions

    def color(self, node: int) -> str:
        """The colour of the node's prediction."""
        if self.view.classes:
            return class_color(int(self.view.value(node).argmax()))
        return colors.to_hex(colormaps[SEQUENTIAL](node_details.place_in_range(self.view, node)))

    def fill(self, node: int) -> str:
        if self.details.filled:
            return node_details.fill_color(self.view, node)
        return tint(self.color(node), LEAF_TINT) if self.view.is_leaf(node) else "white"

    def bar(self, node: int) -> list[Segment]:
        if self.view.classes:
            return [Segment(share, class_color(k)) for k, share in enumerate(self.view.value(node))]
        place = node_details.place_in_range(self.view, node)
        return [Segment(0.05 + 0.95 * place, self.color(node))]


def arrange(root: Any) -> dict[Box, float]:
    """The horizontal centre of every box from `root` down, with its own at 0.

    Each child's subtree is arranged alone, then slid towards those before it until they touch at
    some level. A shallow subtree can thus tuck in above the wide part of a deep one.
    """
    placed: dict[Box, float] = {}
    shift = 0.0
    for subtree in map(arrange, root.below):
        shifts_needed = [
            placed[old] - subtree[new] + (old.room + new.room) / 2
            for old in placed
            for new in subtree
            if old.depth == new.depth
        ]
        shift = max(shifts_needed, default=0.0)
        placed |= {box: x + shift for box, x in subtree.items()}
    # The first child is at 0 and the last at `shift`. Their parent goes halfway between.
    return {root: 0.0} | {box: x - shift / 2 for box, x in placed.items()}


class Diagram:
    """Boxes in their places."""

    def __init__(self, root: Box, details: Details) -> None:
        self.details = details
        self.x = arrange(root)
        self.left = min(x - box.room / 2 for box, x in self.x.items())
        self.right = max(x + box.room / 2 for box, x in self.x.items())
        self.tops: list[float] = []  # of the boxes at each depth
        self.bottoms: list[float] = []
        level = [root]
        while level:
            start = self.bottoms[-1] + DROP if self.bottoms else 0.0
            self.tops.append(start + max(box.label_height for box in level))
            self.bottoms.append(self.tops[-1] + max(box.height for box in level))
            level = [child for box in level for child in box.below]
        self.width = self.right - self.left
        self.height = self.bottoms[-1] + GAP

    def draw(self, ax: Any) -> None:
        for box in self.x:
            self.draw_box(ax, box)
            self.draw_bar(ax, box)
            for child in box.below:
                self.draw_branch(ax, box, child)

    def draw_box(self, ax: Any, box: Box) -> None:
        x = self.x[box]
        top = self.tops[box.depth]
        frame = patches.FancyBboxPatch(
            (x - box.width / 2, top),
            box.width,
            box.height,
            "round,pad=0,rounding_size=5" if self.details.rounded else "square,pad=0",
            facecolor=box.fill,
            edgecolor=box.border,
            linestyle="--" if box.is_dashed else "-",
        )
        ax.add_artist(frame)
        ax.add_artist(Label(x, top + TITLE_Y, box.title, weight="bold"))
        color = INK if self.details.filled else MUTED
        for row, caption in enumerate(box.captions):
            ax.add_artist(Label(x, top + CAPTION_Y + row * LINE, caption, color=color))

    def draw_bar(self, ax: Any, box: Box) -> None:
        length = box.width - 2 * PAD
        left = self.x[box] - length / 2
        lengths = length * np.array([segment.share for segment in box.bar])
        starts = left + lengths.cumsum() - lengths
        ax.broken_barh(
            [(left, length), *zip(starts, lengths, strict=True)],
            (self.tops[box.depth] + BAR_Y, BAR_HEIGHT),
            facecolor=[GRID, *(segment.color for segment in box.bar)],
            linewidth=0,
        )

    def draw_branch(self, ax: Any, parent: Box, child: Box) -> None:
        start = self.tops[parent.depth] + parent.height
        elbow = self.bottoms[parent.depth] + ELBOW
        label_top = self.tops[child.depth] - child.label_height - 3
        across = [self.x[parent], self.x[parent], self.x[child], self.x[child]]
        ax.plot(across, [start, elbow, elbow, label_top - 1], color=RULE, lw=1)
        ax.add_artist(Label(self.x[child], label_top, child.label, va="top"))
