"""What people do to a model after fitting it."""

import copy
import pickle

import numpy as np
import pytest

from forestlib import (
    DecisionTreeClassifier,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from forestlib.multiway import Node

from .kit import ALL, BAGGED, build, each, mixed_table, named, numbers, output, python


@each(ALL)
def test_a_refit_forgets_the_earlier_fit(kind):
    model = build(kind).fit(*mixed_table(kind))
    output(model, mixed_table(kind)[0])
    X, y = numbers(kind, n_classes=2)
    assert np.array_equal(output(model.fit(X, y), X), output(build(kind).fit(X, y), X))
    assert not hasattr(model, "feature_names_in_")


@each(BAGGED)
def test_members_can_be_dropped_and_added(kind):
    X, y = mixed_table(kind)
    model, other = (build(kind, random_state=seed).fit(X, y) for seed in (0, 1))
    before = output(model, X), output(other, X)
    model.estimators_ += other.estimators_
    assert np.allclose(output(model, X), np.mean(before, axis=0))
    del model.estimators_[5:]
    assert np.array_equal(output(model, X), before[0])
    assert np.array_equal(output(other, X), before[1])


def test_rounds_can_be_dropped_and_leaves_edited():
    X, y = numbers(GradientBoostingRegressor)
    model = build(GradientBoostingRegressor).fit(X, y)
    stages = [*model.staged_predict(X), model.predict(X)]
    model.estimators_ = model.estimators_[:2]
    assert np.allclose(model.predict(X), stages[1])
    model.estimators_[1, 0].tree_.value[:] = 0
    assert np.allclose(model.predict(X), stages[0])


@each(named("Boost"))
def test_a_new_learning_rate_waits_for_the_next_fit(kind):
    X, y = numbers(kind)
    model = build(kind).fit(X, y)
    before = output(model, X)
    assert np.array_equal(output(model.set_params(learning_rate=0.9), X), before)


def test_a_new_loss_waits_for_the_next_fit():
    X, y = numbers(GradientBoostingClassifier, n_classes=2)
    model = build(GradientBoostingClassifier).fit(X, y)
    before = model.predict_proba(X)
    assert np.array_equal(model.set_params(loss="exponential").predict_proba(X), before)


def test_a_member_fitted_on_more_columns_is_refused():
    X, y = numbers(RandomForestRegressor)
    narrow, wide = (build(RandomForestRegressor).fit(table, y) for table in (X[:, :3], X))
    narrow.estimators_ += wide.estimators_
    with pytest.raises(ValueError, match="columns|features"):
        narrow.predict(X[:-1, :3])


def test_pruning_by_hand_as_scikit_learn_s_users_do():
    # In another process, since a walk that overlooked the cut would leave the array of nodes.
    script = """
from forestlib import DecisionTreeRegressor
model = DecisionTreeRegressor().fit([[0], [1], [2], [3]], [0, 2, 10, 12])
for node in (1, 0):
    model.tree_.children_left[node] = model.tree_.children_right[node] = -1
    print(*model.predict([[0], [3]]))
"""
    assert python("-c", script, NUMBA_DISABLE_JIT="1").split() == ["1.0", "12.0", "6.0", "6.0"]


@each([RandomForestClassifier, RandomForestRegressor])
def test_forests_that_share_members_follow_every_edit_to_them(kind):
    X, y = numbers(kind)
    first = build(kind).fit(X, y)
    second = copy.copy(first)
    tree = first.estimators_[0].tree_
    for _ in range(2):
        for edit in [lambda: tree.value.fill(0.5), lambda: setattr(tree, "value", tree.value * 3)]:
            before = output(first, X)
            edit()
            members = np.mean([output(member, X) for member in first.estimators_], axis=0)
            assert not np.allclose(members, before)
            assert np.allclose(output(first, X), members)
            assert np.allclose(output(second, X), members)


@each(ALL)
def test_predicting_changes_nothing_that_is_saved(kind):
    X, y = numbers(kind)
    model = build(kind).fit(X, y)
    saved = pickle.dumps(model)
    output(model, X)
    assert pickle.dumps(model) == saved


def test_a_view_of_the_values_taken_before_predicting_still_counts():
    X, y = numbers(RandomForestRegressor)
    model = build(RandomForestRegressor, n_estimators=1).fit(X, y)
    value = model.estimators_[0].tree_.value
    model.predict(X)
    value[:] = 7
    assert (model.predict(X) == 7).all()


def test_sizes_and_importances_follow_pruning_by_hand():
    X, y = numbers(DecisionTreeClassifier)
    model = DecisionTreeClassifier(random_state=0).fit(X, y)
    assert model.get_n_leaves() > 2
    model.tree_.children_left[[1, 2]] = model.tree_.children_right[[1, 2]] = -1
    assert (model.get_n_leaves(), model.get_depth()) == (2, 1)
    assert model.feature_importances_[model.tree_.feature[0]] == 1


def test_new_multiway_nodes_share_nothing():
    first = Node()
    first.children.append(Node())
    assert Node().children == []
