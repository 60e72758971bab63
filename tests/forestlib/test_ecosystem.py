"""The estimators inside scikit-learn's own tools."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import SelectFromModel
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

import forestlib as fl

from .kit import ALL, CLASSIFIERS, HISTOGRAM, build, each, mixed_table, named, numbers

WEIGHTS = "check_sample_weight_equivalence_on_{}_data"
EXCUSES = {
    **dict.fromkeys(named("Bagging", "Forest"), "repeated rows change the bootstrap's draws"),
    **dict.fromkeys(HISTOGRAM, "min_samples_leaf and the bins count rows, not weight"),
}


@each(ALL)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(kind):
    tables = ["dense"] if kind in HISTOGRAM else ["dense", "sparse"]
    excused = {WEIGHTS.format(table): EXCUSES[kind] for table in tables if kind in EXCUSES}
    small_leaves = {"min_samples_leaf": 5} if kind in HISTOGRAM else {}  # the checks have few rows
    model = build(kind, learning_rate=0.5, **small_leaves)
    results = check_estimator(model, expected_failed_checks=excused, on_fail=None)
    assert len(results) > 40
    assert not {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert [r["check_name"] for r in results if r["status"] == "xfail"] == list(excused)


@each(ALL)
def test_a_grid_search_over_a_pipeline_on_a_real_table(kind):
    X, y = mixed_table(kind, 120)
    choices = [FunctionTransformer(lambda table: table[["ripe"]]), "passthrough"]
    pipeline = make_pipeline("passthrough", build(kind, learning_rate=0.5))
    search = GridSearchCV(pipeline, {"passthrough": choices}, cv=2, error_score="raise").fit(X, y)
    assert search.best_index_ == 1
    assert search.best_estimator_[-1].feature_names_in_.tolist() == list(X)


def test_a_search_reaches_a_member_s_parameters():
    X, y = numbers(fl.BaggingRegressor, 200)
    bag = build(fl.BaggingRegressor, estimator=fl.DecisionTreeRegressor())
    search = GridSearchCV(bag, {"estimator__max_depth": [1, 4]}, cv=2).fit(X, y)
    assert {member.get_depth() for member in search.best_estimator_.estimators_} == {4}


@each(ALL)
def test_inspection_of_a_real_table(kind):
    X, y = mixed_table(kind, 150)
    X = X.assign(constant=1.0, colour=X["colour"].fillna("grey"), size=X["size"].fillna(0))
    y = y == "top" if kind in CLASSIFIERS else y
    model = build(kind).fit(X, y)
    by_size = partial_dependence(model, X, ["size"], grid_resolution=3).average[0]
    assert by_size[0] < by_size[-1]
    by_colour = partial_dependence(model, X, ["colour"], categorical_features=["colour"])
    blue, green, _, red = by_colour.average[0]
    assert green < min(blue, red)
    drops = permutation_importance(model, X, y, n_repeats=2, random_state=0).importances_mean
    assert drops[1] > drops[3] == 0


@each(CLASSIFIERS)
def test_calibration(kind):
    X, y = numbers(kind, 200, n_classes=2)
    chance = CalibratedClassifierCV(build(kind), cv=2).fit(X, y).predict_proba(X)[:, 1]
    assert chance.mean() == pytest.approx(0.5, abs=0.05)
    assert chance[y == 1].mean() > chance[y == 0].mean() + 0.1


def test_feature_selection_reads_the_importances():
    X = numbers(fl.ExtraTreesRegressor)[0]
    selector = SelectFromModel(build(fl.ExtraTreesRegressor)).fit(X, X[:, 1] + X[:, 3])
    assert np.flatnonzero(selector.get_support()).tolist() == [1, 3]


def test_a_subclass_may_add_a_parameter():
    class Labelled(fl.DecisionTreeClassifier):
        def __init__(self, label="mine", max_depth=1):
            super().__init__(max_depth=max_depth)
            self.label = label

    model = Labelled().fit([[0], [1], [2]], [0, 1, 0])
    assert model.get_params() == {"label": "mine", "max_depth": 1}
    assert model.get_depth() == 1
