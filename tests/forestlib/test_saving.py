"""Saved models: the same on return, small, and numbered by format."""

import copy
import pickle

import joblib
import numpy as np
import pytest
import sklearn.ensemble

import forestlib
from forestlib._input import saving

from .kit import ALL, BINARY, build, each, mixed_table, named, numbers, output, trees_of

ARRAYS = [
    "children_left",
    "feature",
    "threshold",
    "missing_go_to_left",
    "value",
    "impurity",
    "n_node_samples",
    "weighted_n_node_samples",
]


@each(ALL)
def test_a_model_comes_back_bit_for_bit(kind, tmp_path):
    X, y = mixed_table(kind)
    model = build(kind).fit(X, y, np.linspace(0.1, 2, 80))
    expected = output(model, X)
    joblib.dump(model, tmp_path / "model")
    for restored in (
        pickle.loads(pickle.dumps(model)),
        copy.deepcopy(model),
        joblib.load(tmp_path / "model"),
        joblib.load(tmp_path / "model", mmap_mode="r"),
    ):
        assert np.array_equal(output(restored, X), expected)
        assert restored.get_params() == model.get_params()
        for name in ARRAYS if kind in BINARY else []:
            arrays = (getattr(trees_of(each)[-1], name) for each in (model, restored))
            assert np.array_equal(*arrays, equal_nan=True)


@each(named("Forest", "Extra"))
def test_a_saved_forest_is_at_most_half_the_size_of_scikit_learn_s(kind):
    X, y = numbers(kind, 1000)
    ours, theirs = (
        build(each).fit(X, y) for each in (kind, getattr(sklearn.ensemble, kind.__name__))
    )
    ours.predict(X)
    assert len(pickle.dumps(ours)) <= len(pickle.dumps(theirs)) / 2


@each(ALL)
def test_an_unknown_format_is_refused(kind, monkeypatch):
    model = build(kind).fit(*numbers(kind, 20))
    with monkeypatch.context() as later_release:
        later_release.setattr(saving, "FORMAT", 999)
        saved = pickle.dumps(model)
    with pytest.raises(ValueError, match="format 999"):
        pickle.loads(saved)


def test_a_pruned_tree_can_be_saved():
    X, y = mixed_table(forestlib.DecisionTreeClassifier)
    pruned = forestlib.prune_at_depth(build(forestlib.DecisionTreeClassifier).fit(X, y), 2)
    assert np.array_equal(output(pickle.loads(pickle.dumps(pruned)), X), output(pruned, X))
