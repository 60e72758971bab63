"""Cost-complexity pruning on a tree's arrays: which subtrees are worth their leaves at each price.

At a price of alpha per leaf, a tree T costs R(T) + alpha |T|, where R is its training error.
"""

import heapq
from typing import NamedTuple

import numpy as np
from sklearn.utils import Bunch

from forestlib._engine.jit import Array
from forestlib.tree import Tree

SAME_ALPHA = 1e-9  # relative


class Link(NamedTuple):
    """A split, with the splits below it that break only when it does. The strongest sorts first."""

    minus_strength: float
    saved: float  # training error
    extra_leaves: int


def merged(first: list[Link], second: list[Link]) -> list[Link]:
    """Two heaps as one. Pouring the smaller into the larger keeps the work down."""
    smaller, larger = sorted((first, second), key=len)
    for link in smaller:
        heapq.heappush(larger, link)
    return larger


def link_strengths(tree: Tree, cost: list[float]) -> Array:
    """For each node, the alpha at which it would rather be a leaf than the root of a subtree.

    That is the error its subtree saves, divided by the extra leaves it takes. Only links that are
    stronger than the node's own count towards either: weaker ones break before it does.
    """
    strengths = np.zeros(tree.node_count)
    left_of = tree.children_left.tolist()
    links: dict[int, list[Link]] = {}  # a heap for each subtree
    for node in reversed(tree.splits().tolist()):  # children before their parents
        left = left_of[node]
        right = left + 1
        below = merged(links.pop(left, []), links.pop(right, []))
        saved = cost[node] - cost[left] - cost[right]
        if saved < SAME_ALPHA * cost[node]:
            saved = 0.0
        extra_leaves = 1
        while below and -below[0].minus_strength >= saved / extra_leaves:
            strongest = heapq.heappop(below)
            saved += strongest.saved
            extra_leaves += strongest.extra_leaves
        strength = saved / extra_leaves
        heapq.heappush(below, Link(-strength, saved, extra_leaves))
        strengths[node] = strength
        links[node] = below
    return strengths


class Prunings:
    """A tree's best subtree at every alpha, by the cost "impurity" or "misclassification"."""

    def __init__(self, tree: Tree, cost: str) -> None:
        share = tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
        error = tree.impurity if cost == "impurity" else 1 - tree.value[:, 0].max(axis=1)
        self.tree = tree
        self.costs = share * error  # what each node would add to R(T) as a leaf
        alphas = link_strengths(tree, self.costs.tolist())
        for level in tree.levels()[1:]:  # a split cannot outlive its parent
            alphas[level] = np.minimum(alphas[level], alphas[tree.parent[level]])
        # Links that differ only by rounding error break together, at the lowest of their alphas.
        distinct = np.unique(alphas)
        self.alphas = distinct[np.diff(distinct, prepend=-np.inf) > SAME_ALPHA * distinct]
        # For each node, the alpha from which it is no longer a split of the best subtree.
        self.collapse = self.alphas[np.searchsorted(self.alphas, alphas, side="right") - 1]

    def at(self, alpha: float) -> Tree:
        """The smallest subtree with the least R(T) + alpha |T|."""
        return self.tree.pruned(self.collapse <= alpha * (1 + SAME_ALPHA))

    def sum_over_leaves(self, amounts: Array, alphas: Array) -> Array:
        """At each of the ascending `alphas`, the sum of `amounts` over the subtree's leaves."""
        # A node is a leaf from its own collapse until its parent's.
        first = np.searchsorted(alphas * (1 + SAME_ALPHA), self.collapse)
        last = np.append(len(alphas), first[self.tree.parent[1:]])
        used = amounts * (first < last)
        arriving = np.bincount(first, used, len(alphas) + 1)
        leaving = np.bincount(last, used, len(alphas) + 1)
        return (arriving - leaving).cumsum()[:-1]

    def path(self) -> Bunch:
        """Each alpha at which the best subtree shrinks, with that subtree's error and size."""
        errors = self.sum_over_leaves(self.costs, self.alphas)
        sizes = self.sum_over_leaves(np.ones(len(self.costs)), self.alphas)
        return Bunch(ccp_alphas=self.alphas, impurities=errors, n_leaves=sizes.astype(int))
