"""What a feature offers a node of ID3 or C4.5, and how the node chooses among the offers."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from forestlib import measures
from forestlib._engine.jit import Array
from forestlib.growth.thresholds import midpoint
from forestlib.multiway import Question, Rows

ROUNDING = 1e-9  # gains, or weights relative to their size, that differ by less are equal


def first_best(scores: Array) -> int:
    """The position of the first highest score, whatever rounding has done to the ties."""
    return int(np.argmax(scores >= scores.max() - ROUNDING))


class Offer:
    """A split of a node: a branch, and a row of `table`, for each of a feature's `values`."""

    def __init__(self, rows: Rows, question: Question, n_classes: int) -> None:
        values, ranks = np.unique(rows.X[rows.ids, question.feature], return_inverse=True)
        table = np.zeros((len(values), n_classes))
        np.add.at(table, (ranks, rows.y[rows.ids]), rows.weight)
        is_known = ~np.isnan(values)
        self.question = question
        self.values = values[is_known]
        self.table = table[is_known]
        self.missing = table[~is_known].sum()
        self.cost = 0.0

    def fills_two_branches(self, min_weight: float) -> bool:
        return np.sum(self.table.sum(axis=1) >= min_weight * (1 - ROUNDING)) >= 2

    def cut(self, min_weight: float) -> Array:
        """Merge the branches into the best two with `min_weight` each. Return the cuts tried."""
        # Cut i lies between values i and i + 1. Running totals give every cut's table at once.
        left = self.table.cumsum(axis=0)[:-1]
        right = self.table[::-1].cumsum(axis=0)[-2::-1]
        tables = np.stack([left, right], axis=1)  # of shape (cuts, 2, classes)
        sizes = tables.sum(axis=2, keepdims=True)
        cuts = np.flatnonzero(sizes.min(axis=1) >= min_weight * (1 - ROUNDING))
        if len(cuts) > 0:
            # The highest gain is the lowest expected entropy, Σ_side |S_side| / |S| · H(S_side).
            terms = measures.entropy_term(tables[cuts] / sizes[cuts])
            expected_entropy = (sizes[cuts] * terms).sum(axis=(1, 2)) / self.table.sum()
            best = cuts[first_best(-expected_entropy)]
            threshold = midpoint(self.values[best], self.values[best + 1])
            self.question = Question(self.question.feature, 2, threshold)
            self.table = tables[best]
        return cuts

    @cached_property
    def gain(self) -> float:
        """Information gain, less the `cost` in bits. Rows that cannot answer dilute it."""
        bits = self.table.sum() * measures.information_gain(self.table) - self.cost
        return bits / (self.table.sum() + self.missing)

    @property
    def gain_ratio(self) -> float:
        """In the split information, the rows that cannot answer count as one more branch."""
        return self.gain / measures.entropy(np.append(self.table.sum(axis=1), self.missing))


CRITERIA: dict[str, Callable[[Offer, np.random.RandomState], float]] = {
    "gain": lambda offer, rng: offer.gain,
    "gain_ratio": lambda offer, rng: offer.gain_ratio,
    "random": lambda offer, rng: rng.uniform(),
    "fewest_values": lambda offer, rng: -len(offer.values),
    "most_values": lambda offer, rng: len(offer.values),
}


def choose_offer(offers: list[Offer], criterion: str, rng: np.random.RandomState) -> Offer:
    """The offer that scores highest by the criterion; the first of equals."""
    if criterion == "gain_ratio":
        # A split that barely divides the rows has a tiny denominator, and so a high ratio for
        # little gain. Hence only splits with at least the average gain may compete.
        average = np.mean([offer.gain for offer in offers])
        offers = [offer for offer in offers if offer.gain >= average - 1e-3]
    scores = [CRITERIA[criterion](offer, rng) for offer in offers]
    return offers[first_best(np.array(scores))]
