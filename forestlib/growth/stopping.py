"""The stopping rules: when a node stays a leaf."""

from forestlib._engine.jit import step
from forestlib.growth.records import TIE, OpenNode, Rules, Split


@step
def should_stop(node: OpenNode, rules: Rules) -> bool:
    """Whether a node stays a leaf, without even looking for a split."""
    is_pure = node.impurity == 0
    is_deep = node.depth >= rules.max_depth
    is_small = node.n_rows < rules.min_samples_split
    cannot_fill_two_leaves = node.n_rows < 2 * rules.min_samples_leaf
    return is_pure or is_deep or is_small or cannot_fill_two_leaves


@step
def gains_enough(split: Split, node: OpenNode, rules: Rules) -> bool:
    """Whether a node's best split is worth making."""
    decrease = node.share * split.gain  # a small node's gain counts for less
    return at_least(decrease, rules.min_impurity_decrease)


@step
def at_least(amount: float, limit: float) -> bool:
    """``amount >= limit``, forgiving a shortfall that is only rounding error."""
    return amount >= limit * (1 - TIE)
