"""What a drawing may say about a node besides its question, under scikit-learn's option names."""

from dataclasses import dataclass

import numpy as np

from forestlib import palette
from forestlib._input.parameters import FLAG, NONE, integer, one_of, require
from forestlib.wording import TreeView

USUAL_PRECISION = 3
STRONGEST_FILL = 0.6  # dark text stays readable on every colour of the palette


@dataclass(frozen=True)
class Details:
    """The options that `plot_tree` and `export_graphviz` share."""

    label: str
    filled: bool
    impurity: bool
    node_ids: bool
    proportion: bool
    rounded: bool
    precision: int | None

    def __post_init__(self) -> None:
        require("label", self.label, one_of("all", "root", "none"))
        require("precision", self.precision, integer(0, 100) | NONE)
        for name in ("filled", "impurity", "node_ids", "proportion", "rounded"):
            require(name, getattr(self, name), FLAG)

    def number(self, value: float) -> str:
        decimals = USUAL_PRECISION if self.precision is None else self.precision
        return str(round(float(value), decimals))

    def labelled(self, node: int, label: str, text: str) -> str:
        has_labels = self.label == "all" or (self.label == "root" and node == 0)
        return label + text if has_labels else text

    def id_line(self, node: int) -> str:
        return self.labelled(node, "node ", f"#{node}")

    def impurity_line(self, view: TreeView, node: int) -> str:
        return self.labelled(node, f"{view.criterion} = ", self.number(view.impurity(node)))

    def value_line(self, view: TreeView, node: int) -> str:
        """The predicted number, or each class's share or weight."""
        values = view.value(node)
        if not view.classes:
            return self.labelled(node, "value = ", self.number(values[0]))
        weights = values * view.weight(node)
        if self.proportion:
            entries = [self.number(share) for share in values]
        elif np.allclose(weights, weights.round(), rtol=1e-12, atol=0):
            entries = [f"{weight:.0f}" for weight in weights]
        else:
            entries = [self.number(weight) for weight in weights]
        return self.labelled(node, "value = ", f"[{', '.join(entries)}]")


def percentage_of_rows(view: TreeView, node: int) -> str:
    return f"{100 * view.n_rows(node) / view.n_rows(0):.1f}%"


def class_color(index: int) -> str:
    return palette.COLORS[index % len(palette.COLORS)]


def place_in_range(view: TreeView, node: int) -> float:
    """0 for a regression tree's lowest value, and 1 for its highest."""
    lowest, highest = view.value_range
    return (view.value(node)[0] - lowest) / (highest - lowest) if highest > lowest else 0.0


def lead_of_majority(shares: np.ndarray) -> float:
    """0 if the two commonest classes are tied, and 1 if there is only one."""
    runner_up = np.sort(shares)[-2] if len(shares) > 1 else 0.0
    return (shares.max() - runner_up) / (1 - runner_up)


def tint(color: str, strength: float) -> str:
    """A colour such as "#0072B2", mixed with white."""
    channels = [round(255 + strength * (channel - 255)) for channel in bytes.fromhex(color[1:])]
    return "#" + bytes(channels).hex()


def fill_color(view: TreeView, node: int) -> str:
    """The majority's colour, stronger the purer the node; for a number, stronger the higher."""
    if not view.classes:
        return tint(palette.COLORS[1], STRONGEST_FILL * place_in_range(view, node))
    shares = view.value(node)
    return tint(class_color(int(shares.argmax())), STRONGEST_FILL * lead_of_majority(shares))
