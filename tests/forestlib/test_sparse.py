"""A sparse matrix gives the model that its dense twin gives, without ever becoming dense."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import forestlib as fl
from forestlib.datasets import load_movie_reviews

from .kit import ALL, CLASSIFIERS, HISTOGRAM, MULTIWAY, build, each, output, trees_of, without

TAKERS = without(ALL, HISTOGRAM + MULTIWAY)


def awkward_table(kind, seed):
    """Columns from empty to full: positive, signed, of few values, and with missing cells."""
    rng = np.random.default_rng(seed)
    X = np.hstack([rng.random((150, 4)), rng.normal(size=(150, 4)), rng.integers(1, 4, (150, 4))])
    X[rng.random(X.shape) < [0, 0, 0.05, 0] * 3] = np.nan
    X[rng.random(X.shape) >= [0, 0.05, 0.5, 1] * 3] = 0
    y = np.nan_to_num(X) @ rng.normal(size=12) + rng.normal(size=150)
    return X, y.argsort().argsort() // 50 if kind in CLASSIFIERS else y


@pytest.mark.kernel
@each(TAKERS)
@pytest.mark.parametrize("leaf", [1, 4])
def test_it_grows_the_trees_of_its_dense_twin(kind, leaf):
    X, y = awkward_table(kind, seed=leaf)
    weight = np.arange(len(y)) % 4
    settings = {"min_samples_leaf": leaf, "n_estimators": 2}
    dense = build(kind, **settings).fit(X, y, weight)
    stored = build(kind, **settings).fit(sparse.csr_array(X), y, weight)
    for ours, twin in zip(trees_of(stored), trees_of(dense), strict=True):
        assert np.array_equal(ours.feature, twin.feature)
        assert np.array_equal(ours.threshold, twin.threshold)
    assert np.allclose(output(stored, sparse.csr_array(X)), output(dense, X))


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok"])
def test_any_format_will_do(form):
    X, y = awkward_table(fl.DecisionTreeClassifier, seed=0)
    table = sparse.coo_matrix(X).asformat(form)
    model = fl.DecisionTreeClassifier(random_state=0).fit(table, y)
    assert np.array_equal(model.apply(table), model.apply(X))
    assert (model.decision_path(table) != model.decision_path(X)).nnz == 0


def test_stored_zeros_and_repeated_cells_are_read_as_scipy_reads_them_and_left_alone():
    X = sparse.csr_matrix(([0.0, 1, 1, 1], [0, 0, 0, 0], [0, 1, 1, 3, 4]), shape=(4, 1))
    model = fl.DecisionTreeRegressor().fit(X, [0, 2, 20, 10])
    assert model.predict([[0], [1], [2]]).tolist() == [1, 10, 20]
    assert X.data.tolist() == [0, 1, 1, 1]


def test_out_of_bag_scores_pruning_and_other_members_work_too():
    X, y = awkward_table(fl.DecisionTreeClassifier, seed=0)
    X = np.nan_to_num(X)
    results = []
    for table in (X, sparse.csr_array(X)):
        forest = fl.RandomForestClassifier(30, oob_score=True, random_state=0).fit(table, y)
        pruned = fl.prune_by_cross_validation(build(fl.DecisionTreeClassifier), table, y, cv=3)
        bag = fl.BaggingClassifier(LogisticRegression(), 3, max_features=0.5, random_state=0)
        results.append([forest.oob_score_, pruned.alpha, bag.fit(table, y).score(table, y)])
    assert results[0] == pytest.approx(results[1])


@each(HISTOGRAM + MULTIWAY)
def test_the_others_say_what_to_do(kind):
    with pytest.raises(TypeError, match=r"sparse matrix. Pass X.toarray\(\)"):
        kind().fit(sparse.eye_array(4), [0, 0, 1, 1])


def test_memory_follows_the_stored_entries():
    rng = np.random.default_rng(0)
    X = sparse.random_array((2_000, 100_000), density=1e-4, format="csr", rng=rng)
    y = rng.integers(0, 2, 2_000)
    model = fl.RandomForestClassifier(1, max_depth=5)
    model.fit(X[:9], y[:9]).predict(X[:9])  # compile first
    tracemalloc.start()
    model.fit(X, y).predict(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * np.prod(X.shape) / 50


def test_a_forest_reads_the_movie_reviews():
    reviews, verdicts = load_movie_reviews()
    X = TfidfVectorizer(min_df=4).fit_transform(np.ravel(reviews))
    X_train, X_test, y_train, y_test = train_test_split(X, verdicts, random_state=0)
    forest = fl.RandomForestClassifier(20, random_state=0).fit(X_train, y_train)
    assert forest.score(X_test, y_test) > 0.66  # guessing gets 0.5
