"""A tree in DOT, the language of Graphviz. Writing it needs no Graphviz."""

import html
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from forestlib._input.parameters import FLAG, NONE, integer, require, rule
from forestlib.multiway import MultiwayTree
from forestlib.node_details import Details, fill_color, percentage_of_rows
from forestlib.wording import Branch, TreeView

LEFT_OUT = "#C0C0C0"  # the fill of a subtree below max_depth


def quoted(text: str) -> str:
    """A DOT string that shows `text` as it is. Graphviz would act on backslashes and entities."""
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return '"' + "\\n".join(text.replace("\0", "").splitlines()) + '"'


def as_html(text: str) -> str:
    """A label in Graphviz's subset of HTML."""
    lines = [html.escape(line).replace("\\", "\\\\") for line in text.splitlines()]
    printable = ["".join(c for c in line if c >= " ") for line in lines]
    return "<" + "<br/>".join(printable) + ">"


@dataclass
class DotWriter:
    """Turns a tree's nodes and branches into DOT statements."""

    view: TreeView
    details: Details
    show_class: bool
    special_characters: bool
    rotate: bool

    @property
    def is_multiway(self) -> bool:
        return isinstance(self.view.tree, MultiwayTree)

    def label(self, lines: list[str]) -> str:
        text = "\n".join(lines)
        return as_html(text) if self.special_characters else quoted(text)

    def answer(self, branch: Branch) -> str:
        relation = branch.condition.relation
        if self.special_characters and relation == "<=":
            relation = "≤"
        return f"{relation} {branch.condition.operand}{branch.note}"

    def question(self, node: int) -> str:
        """A binary tree states its left branch's test. A multiway tree labels its branches."""
        if self.is_multiway:
            return f"{self.view.feature(node)}?"
        left = self.view.branches(node, self.details.number)[0]
        return f"{self.view.feature(node)} {self.answer(left)}"

    def lines(self, node: int) -> list[str]:
        view = self.view
        details = self.details
        lines = [details.id_line(node)] if details.node_ids else []
        if not view.is_leaf(node):
            lines.append(self.question(node))
        if details.impurity:
            lines.append(details.impurity_line(view, node))
        if details.proportion:
            samples = percentage_of_rows(view, node)
        else:
            samples = details.number(view.n_rows(node)).removesuffix(".0")
        lines.append(details.labelled(node, "samples = ", samples))
        lines.append(details.value_line(view, node))
        if self.show_class and view.classes:
            majority = view.classes[view.value(node).argmax()]
            lines.append(details.labelled(node, "class = ", majority))
        return lines

    def box(self, node: int, is_left_out: bool) -> str:
        attributes = "label=" + self.label(["(...)"] if is_left_out else self.lines(node))
        if self.details.filled:
            color = LEFT_OUT if is_left_out else fill_color(self.view, node)
            attributes += f', fillcolor="{color}"'
        return f"{node} [{attributes}] ;"

    def arrows(self, node: int) -> list[str]:
        arrows = []
        for position, branch in enumerate(self.view.branches(node, self.details.number)):
            attributes = ""
            if self.is_multiway:
                attributes = f" [label={self.label([self.answer(branch).removeprefix('= ')])}]"
            elif node == 0:
                is_left = position == 0
                angle = -45 if is_left == self.rotate else 45
                attributes = f' [labeldistance=2.5, labelangle={angle}, headlabel="{is_left}"]'
            arrows.append(f"{node} -> {branch.child}{attributes} ;")
        return arrows

    def preamble(self, fontname: str, leaves_parallel: bool) -> list[str]:
        styles = [style for style in ("filled", "rounded") if getattr(self.details, style)]
        style = f', style="{", ".join(styles)}", color="black"' if styles else ""
        statements = [
            f"node [shape=box{style}, fontname={quoted(fontname)}] ;",
            f"edge [fontname={quoted(fontname)}] ;",
        ]
        if leaves_parallel:
            statements.append("graph [ranksep=equally, splines=polyline] ;")
        if self.rotate:
            statements.append("rankdir=LR ;")
        return statements

    def body(self, max_depth: int | None, leaves_parallel: bool) -> list[str]:
        statements = []
        ranks: dict[int | str, list[str]] = defaultdict(list)  # the nodes that stand side by side
        for depth, level in enumerate(self.view.levels(0)):
            is_left_out = max_depth is not None and depth > max_depth
            for node in level:
                statements.append(self.box(node, is_left_out))
                is_last = is_left_out or self.view.is_leaf(node)
                ranks["leaves" if is_last else depth].append(str(node))
                if not is_last:
                    statements += self.arrows(node)
            if is_left_out:
                break
        if leaves_parallel:
            statements += [f"{{rank=same ; {'; '.join(rank)}}} ;" for rank in ranks.values()]
        return statements


def export_graphviz(
    decision_tree: Any,
    out_file: Any = None,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    leaves_parallel: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rotate: bool = False,
    rounded: bool = False,
    special_characters: bool = False,
    precision: int = 3,
    fontname: str = "helvetica",
) -> str | None:
    r"""Describe a tree in Graphviz's DOT language, with the boxes that scikit-learn draws.

    The parameters that are not listed here are those of `plot_tree`.

    Parameters
    ----------
    out_file : str, Path or open text file, optional
        Where to write. By default the text is returned.
    class_names : sequence of str or True, optional
        Name each node's majority class. True names them y[0], y[1] and so on.
    leaves_parallel : bool, default=False
        Put all the leaves in one row at the bottom.
    rotate : bool, default=False
        Grow from left to right.
    special_characters : bool, default=False
        Write the labels as HTML, with ≤ for <=.
    fontname : str, default="helvetica"
        The font of all text.

    Returns
    -------
    str or None
        The text, unless it went to `out_file`.

    Examples
    --------
    >>> from forestlib import DecisionTreeRegressor
    >>> tree = DecisionTreeRegressor().fit([[1], [2]], [10, 20])
    >>> print(export_graphviz(tree, impurity=False).splitlines()[3])
    0 [label="x[0] <= 1.5\nsamples = 2\nvalue = 15.0"] ;
    """
    require("max_depth", max_depth, integer(0) | NONE)
    require("leaves_parallel", leaves_parallel, FLAG)
    require("rotate", rotate, FLAG)
    require("special_characters", special_characters, FLAG)
    require("fontname", fontname, rule(str, "the name of a font"))
    if not hasattr(out_file, "write"):
        require("out_file", out_file, rule(str | os.PathLike, "a path or an open file") | NONE)
    details = Details(label, filled, impurity, node_ids, proportion, rounded, precision)
    view = TreeView(decision_tree, feature_names, class_names, unnamed="x[{}]")
    show_class = class_names is not None and class_names is not False
    writer = DotWriter(view, details, show_class, special_characters, rotate)

    preamble = writer.preamble(fontname, leaves_parallel)
    text = "\n".join(["digraph Tree {", *preamble, *writer.body(max_depth, leaves_parallel), "}"])
    if out_file is None:
        return text
    if hasattr(out_file, "write"):
        out_file.write(text)
    else:
        Path(out_file).write_text(text, encoding="utf-8")
    return None
