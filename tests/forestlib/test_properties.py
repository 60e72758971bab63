"""What must hold for any table, tried on seeded awkward ones."""

import numpy as np
import pytest
from sklearn.base import clone

from .kit import (
    ALL,
    ALWAYS_SAMPLING,
    BINARY,
    CART,
    CLASSIFIERS,
    HISTOGRAM,
    MULTIWAY,
    build,
    each,
    named,
    output,
    trees_of,
    without,
)
from .oracles import awkward_table, visits

CHOICES = {
    "max_depth": [None, 1, 4],
    "max_leaf_nodes": [None, 2, 6],
    "min_samples_leaf": [1, 3],
    "max_features": [1, 1.0],
    "splitter": ["best", "random"],
    "ccp_alpha": [0, 0.01],
    "subsample": [1, 0.6],
    "max_bins": [3, 255],
}


def cases(kind, n_cases, **fixed):
    """Random parameters, a table as a frame and as a matrix, a target and whole weights."""
    for seed in range(n_cases):
        rng = np.random.default_rng([seed, ALL.index(kind)])
        n_rows = rng.choice([5, 12, 33, 70])
        frame, matrix, _ = awkward_table(rng, n_rows, missing=seed % 2, categories=True)
        y = (
            rng.integers(0, 2 + seed % 3, n_rows)
            if kind in CLASSIFIERS
            else rng.normal(size=n_rows)
        )
        chosen = {name: options[rng.integers(len(options))] for name, options in CHOICES.items()}
        model = build(kind, n_estimators=2, max_iter=2, **chosen | fixed)
        yield model, frame, matrix, y, np.append([1, 1], rng.integers(0, 4, n_rows - 2))


@pytest.mark.kernel
@each(BINARY)
def test_trees_are_well_formed_and_walked_as_their_arrays_say(kind):
    for model, frame, matrix, y, weight in cases(kind, 6, max_features=1.0):
        for tree in trees_of(model.fit(frame, y, weight)):
            splits = np.flatnonzero(tree.children_left != -1)
            left, right = tree.children_left[splits], tree.children_right[splits]
            assert sorted([*left, *right]) == list(range(1, tree.node_count))
            assert (left > splits).all()
            for sizes in (tree.n_node_samples, tree.weighted_n_node_samples):
                assert np.allclose(sizes[splits], sizes[left] + sizes[right])
            assert tree.n_leaves <= (getattr(model, "max_leaf_nodes", None) or len(y))
            assert tree.max_depth <= (getattr(model, "max_depth", None) or len(y))
            leaves = tree.apply(matrix)
            for node, rows, _ in visits(tree, matrix):
                assert node in splits or (leaves[rows] == node).all()


@each(ALL)
def test_each_row_gets_a_sound_answer_of_its_own(kind):
    for model, frame, _, y, weight in cases(kind, 6):
        answers = output(model.fit(frame, y, weight), frame)
        many = np.random.default_rng(0).integers(0, len(y), 1100)  # several blocks of rows
        assert np.allclose(output(model, frame.iloc[many]), answers[many])
        if kind in CLASSIFIERS:
            assert answers.min() >= 0
            assert np.allclose(answers.sum(axis=1), 1)
        elif "Boost" not in kind.__name__:
            assert y.min() - 1e-9 <= answers.min() <= answers.max() <= y.max() + 1e-9


@each(without(ALL, named("Extra") + ALWAYS_SAMPLING))
def test_only_the_order_of_a_feature_matters(kind):
    for model, frame, _, y, _ in cases(kind, 6, splitter="best", subsample=1, bootstrap=False):
        warped = frame.copy()
        warped[[0, 1, 2]] = np.exp(frame[[0, 1, 2]])
        assert np.allclose(
            output(clone(model).fit(warped, y), warped), output(model.fit(frame, y), frame)
        )


@each([*CART, *MULTIWAY, *named("AdaBoostC"), *without(named("Gradient"), HISTOGRAM)])
def test_a_weight_is_a_number_of_copies(kind):
    for model, frame, _, y, weight in cases(kind, 8, min_samples_leaf=1, subsample=1):
        weight = weight + 1
        copies = np.arange(len(y)).repeat(weight)
        repeated = clone(model).fit(frame.iloc[copies], y[copies])
        assert np.allclose(output(model.fit(frame, y, weight), frame), output(repeated, frame))


@each(ALL)
def test_rows_without_weight_might_as_well_be_deleted(kind):
    for model, _, matrix, y, weight in cases(kind, 8):
        kept = weight > 0
        y = np.where(kept, y, y[0])  # the list of classes stays the same
        deleted = clone(model).fit(matrix[kept], y[kept], weight[kept])
        assert np.allclose(output(model.fit(matrix, y, weight), matrix), output(deleted, matrix))


@each([*CART, *HISTOGRAM, *MULTIWAY])
def test_the_order_of_the_rows_does_not_matter(kind):
    for model, frame, _, y, weight in cases(kind, 8):
        backwards = clone(model).fit(frame[::-1], y[::-1], weight[::-1])
        assert np.allclose(output(model.fit(frame, y, weight), frame), output(backwards, frame))
