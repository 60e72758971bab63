"""The search for a node's best question. Each feature that the node draws offers it a split."""

from forestlib._engine.jit import step, step_by_kind
from forestlib._engine.scratch import (
    BestSplitter,
    RandomSplitter,
    Splitter,
    draw_new_feature,
    is_known_constant,
    remember_constant,
)
from forestlib.growth.every_cut import best_of_every_cut
from forestlib.growth.random_cut import one_random_cut
from forestlib.growth.records import (
    NO_SPLIT,
    OpenNode,
    Split,
    gains_more,
    is_found,
    leaves_pure_children,
)


@step
def best_split(node: OpenNode, splitter: Splitter, max_features: int) -> Split:
    """The best split among `max_features` features, drawn for this node."""
    best = NO_SPLIT
    for n_drawn in range(splitter.n_features):
        if n_drawn >= max_features and is_found(best):
            break
        feature = draw_new_feature(splitter, n_drawn)
        split = split_of_feature(feature, node, splitter)
        if gains_more(split, best, node):
            best = split
        if leaves_pure_children(best, node):
            break  # no other feature could do better
    return best


@step
def split_of_feature(feature: int, node: OpenNode, splitter: Splitter) -> Split:
    """What a feature offers the node: nothing, if all the rows have the same value of it."""
    if is_known_constant(feature, node, splitter):
        return NO_SPLIT
    split = try_cuts(splitter, feature, node)
    if not is_found(split):
        remember_constant(feature, node, splitter)
    return split


@step_by_kind
def try_cuts(splitter: BestSplitter, feature: int, node: OpenNode) -> Split:
    return best_of_every_cut(feature, node, splitter)


@try_cuts.register
def try_one_cut(splitter: RandomSplitter, feature: int, node: OpenNode) -> Split:
    return one_random_cut(feature, node, splitter)
