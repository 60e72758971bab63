"""The geometry behind the lessons' sketches of small trees."""

import numpy as np
import pytest
from sklearn.datasets import make_moons

from forestcourse.display.trees import places, walls
from forestlib import DecisionTreeClassifier


@pytest.fixture(scope="module")
def model():
    X, y = make_moons(100, noise=0.3, random_state=0)
    return DecisionTreeClassifier(random_state=0).fit(X, y)


def test_walls_lie_exactly_where_the_leaf_changes(model):
    found = np.array(list(walls(model.tree_, (-3, -3), (3, 3)).values()))
    low = found[:, 0]
    high = found[:, 1]
    rng = np.random.default_rng(0)
    for axis in (0, 1):
        starts = rng.uniform(-2, 2, (500, 2))
        ends = starts + 0.3 * np.eye(2)[axis]
        crosses = ((starts[:, None] <= high) & (low <= ends[:, None])).all(axis=2).any(axis=1)
        assert crosses.any()
        assert np.array_equal(crosses, model.apply(starts) != model.apply(ends))


def test_leaves_take_a_column_each_and_parents_stand_between_their_children(model):
    tree = model.tree_
    place = places(tree)
    leaves = np.flatnonzero(tree.children_left == -1)
    assert sorted(place[leaf][0] for leaf in leaves) == list(range(len(leaves)))
    for node in np.flatnonzero(tree.children_left != -1):
        left = place[tree.children_left[node]]
        right = place[tree.children_right[node]]
        assert left[0] < place[node][0] < right[0]
        assert left[1] == right[1] == place[node][1] + 1
