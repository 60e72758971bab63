"""The boxes and branches of `plot_tree`. Lengths are in points at full size, and y runs down."""

import re
import textwrap
from typing import Any

import numpy as np
from matplotlib import colormaps, colors, font_manager, patches, text, textpath

from forestlib.palette import COLORS, GRID, INK, MUTED, RULE, SEQUENTIAL
from forestlib.wording import TreeView

TITLE, SMALL, LINE = 10, 9, 11  # font sizes, and the height of a line of text
# The height of a box and of a branch, the space in and between boxes, and their corners.
HEIGHT, DROP, PAD, GAP, ROUND = 40, 26, 6, 8, "round,pad=0,rounding_size=5"


class Label(text.Text):
    """Centred text that shrinks and grows with its axes, and so fits its box in any layout."""

    def __init__(self, x: float, y: float, words: str, **style: Any) -> None:
        style = {"color": INK, "ha": "center", "va": "center", **style}
        super().__init__(x, y, words, parse_math=False, usetex=False, in_layout=False, **style)

    def draw(self, renderer: Any) -> None:
        scale = self.get_transform().get_matrix()[0, 0] / renderer.points_to_pixels(1)
        self.set_fontsize(max(1, scale * (TITLE if self.get_fontweight() == "bold" else SMALL)))
        super().draw(renderer)


def width_of(words: str, size: float = SMALL, weight: Any = "normal") -> float:
    font = font_manager.FontProperties(size=size, weight=weight)
    measure = textpath.text_to_path.get_text_width_height_descent
    return max(measure(line, font, ismath=False)[0] for line in words.split("\n"))


def shorten(name: str) -> str:
    """A name on one line and within 40 characters, with an ellipsis for its middle."""
    return re.sub(r"^(.{25}).{2,}(.{14})$", r"\1…\2", " ".join(name.split()))


def rounded(number: float) -> str:
    """A number to three significant digits, or in full down to its units."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e12 else f"{number:.3g}"


def branch_label(test: str, note: str) -> str:
    """A rule's test, made narrow. An ellipsis marks whatever is left out.

    Examples
    --------
    >>> branch_label("<= 0.0123456789", " or missing")
    '≤ 0.0123…\\nor missing'
    """
    # Digits are dropped, never rounded, so those that remain are the threshold's own.
    test = re.sub(r"^([≤>] -?\d+\.0*+\d{3})\d{4,}", r"\1…", re.sub("^<=", "≤", test))
    test = re.sub(r"(?s)^= |^in \{(.*)\}$", r"\1", re.sub("(?s)^(!=|not in) .*", "any other", test))
    lines = textwrap.wrap(test, 24, max_lines=4, placeholder=" …", break_on_hyphens=False)
    return "\n".join(lines + textwrap.wrap(note.strip(), 12))


class Box:
    """A question in a white box or a prediction in a box of its colour, and the boxes below it."""

    def __init__(self, view: TreeView, node: int, depth: int, last: int, label: str = "") -> None:
        value, weight = view.tree.value[node, 0], view.tree.weighted_n_node_samples[node]
        if view.classes:
            self.shares, self.fills = value, [COLORS[k % len(COLORS)] for k in range(len(value))]
            self.title, color = shorten(view.classes[value.argmax()]), self.fills[value.argmax()]
        else:
            position = colors.Normalize(view.tree.value.min(), view.tree.value.max())(value[0])
            self.title, color = rounded(value[0]), colormaps[SEQUENTIAL](position)
            self.shares, self.fills = np.array([0.05 + 0.95 * position]), [color]
        self.caption, self.label, self.depth = f"n = {rounded(weight)}", label, depth
        self.style = {"fc": 0.85 + 0.15 * np.array(colors.to_rgb(color)), "ec": color}
        if is_split := bool(view.tree.children(node)):
            self.title = f"{shorten(view.feature(node))}?"
            self.style = {"fc": "white", "ec": RULE, "ls": "--" if depth == last else "-"}
        if is_split and depth == last:
            n_leaves = sum(not view.tree.children(n) for level in view.levels(node) for n in level)
            self.caption += f" · {n_leaves:,} leaves"
        elif not is_split and view.classes and weight > 0:
            self.caption = f"{rounded(weight * value.max())} of {rounded(weight)}"
        self.width = max(width_of(self.title, TITLE, "bold"), width_of(self.caption), 30) + 2 * PAD
        self.room = max(self.width, width_of(label)) + GAP  # the label stands on top of the box
        ways = view.branches(node) if is_split and depth < last else []
        self.below = [
            Box(view, w.child, depth + 1, last, branch_label(str(w.test), w.note)) for w in ways
        ]

    def draw(self, ax: Any, x: dict["Box", float], tops: np.ndarray) -> None:
        """Add the box, and a line down to the label of each box below."""
        left, top, bar = x[self] - self.width / 2, tops[self.depth], self.width - 2 * PAD
        ax.add_artist(patches.FancyBboxPatch((left, top), self.width, HEIGHT, ROUND, **self.style))
        ax.add_artist(Label(x[self], top + 10.5, self.title, weight="bold"))
        ax.add_artist(Label(x[self], top + 32.5, self.caption, color=MUTED))
        spans = np.column_stack([[0, *self.shares.cumsum() - self.shares], [1, *self.shares]]) * bar
        ax.broken_barh(spans + [left + PAD, 0], (top + 19, 6), fc=[GRID, *self.fills], lw=0)
        for box in self.below:
            label_top = tops[box.depth] - 3 - LINE * len(box.label.splitlines())
            heights = top + HEIGHT, top + HEIGHT + 10, top + HEIGHT + 10, label_top - 1
            ax.plot([x[self], x[self], x[box], x[box]], heights, color=RULE, lw=1)
            ax.add_artist(Label(x[box], label_top, box.label, va="top"))


def arrange(root: Any) -> dict[Box, float]:
    """The horizontal centre of every box from `root` down, with its own at 0.

    Each child's subtree is arranged alone, then slid towards those before it until they touch at
    some level. A shallow subtree can thus tuck in above the wide part of a deep one.
    """
    x, shift = dict[Box, float](), 0.0
    for own in map(arrange, root.below):
        pairs = [(a, b) for a in x for b in own if a.depth == b.depth]
        shift = max((x[a] - own[b] + (a.room + b.room) / 2 for a, b in pairs), default=0.0)
        x |= {box: own[box] + shift for box in own}
    return {root: 0.0} | {box: x[box] - shift / 2 for box in x}
