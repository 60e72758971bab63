import re

import numpy as np
import pandas as pd
import pytest
from sklearn import tree as sklearn_tree
from sklearn.exceptions import NotFittedError

from forestlib import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    RandomForestClassifier,
    export_text,
)
from forestlib.datasets import load_adult, load_penguins, load_weather

TREES = [DecisionTreeClassifier, ID3Classifier, C45Classifier]


def short(text):
    """Numbers without their trailing zeros."""
    return re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):g}", text)


def holds(rule, row):
    """Read one rule as a person would."""
    name, test, operand, missing = re.fullmatch(
        r"(\S+) (<=|>|=|!=|in|not in|is) (.+?)( or missing| or \d+% of missing)?", rule
    ).groups()
    cell = row[name]
    if test == "is":
        return pd.isna(cell) == (operand == "missing")
    if pd.isna(cell):
        return missing is not None
    if test in ("<=", ">"):
        return (cell <= float(operand)) == (test == "<=")
    return (str(cell) in operand.strip("{}").split(", ")) == (test in ("=", "in"))


def follow(model, X):
    """The class that the exported rules give to each row."""
    text = export_text(model, max_depth=None)
    lines = [(line.index("|---") // 4, line.split("--- ")[1]) for line in text.splitlines()]

    def classify(row):
        wanted = 0
        for depth, rule in lines:
            if depth == wanted and rule.startswith("class: "):
                return rule.removeprefix("class: ")
            wanted += depth == wanted and holds(rule, row)

    return [classify(row) for row in X.to_dict("records")]


@pytest.mark.parametrize("Model", TREES)
def test_rules_give_the_models_predictions_on_a_real_table(Model):
    X, y = (part[:600] for part in load_adult())
    model = Model().fit(X, y)
    X = X if Model is DecisionTreeClassifier else X.dropna()  # a fractional row has no one path
    assert follow(model, X) == model.predict(X).tolist()


@pytest.mark.parametrize("Model", TREES)
@pytest.mark.parametrize(
    "pair", [(0.1, 0.2), (1 / 3, np.pi), (0, 1e-8), (1.6e308, 1.7e308), (-7, -2)]
)
def test_a_printed_cut_agrees_with_the_path_to_the_last_bit(Model, pair):
    model = Model().fit(pd.DataFrame({"x": pair * 4}), ["low", "high"] * 4)
    cut = model.tree_.threshold[0]
    X = pd.DataFrame({"x": [np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf)]})
    assert follow(model, X) == model.predict(X).tolist() == ["low", "low", "high"]


@pytest.mark.parametrize(
    ("cells", "y", "rules"),
    [
        ([0.1, 0.2], [0, 1], {"x <= 0.15", "x > 0.15"}),
        ([1, 2, None], [0, 1, 0], {"x <= 1.5 or missing", "x > 1.5"}),
        ([1, 2, None], [0, 1, 1], {"x <= 1.5", "x > 1.5 or missing"}),
        ([1, 1, None, None], [0, 0, 1, 1], {"x is not missing", "x is missing"}),
        (["a", "b", None], [0, 0, 1], {"x is not missing", "x is missing"}),
        (["a", "b", "c", None], [0, 0, 0, 1], {"x is not missing", "x is missing"}),
        ([True, False], [0, 1], {"x = False", "x = True"}),
        (["a", "b", "c", None], [0, 1, 0, 1], {"x in {a, c}", "x = b or missing"}),
        (list("abcdef"), [1, 0, 0, 0, 0, 0], {"x = a", "x != a"}),
    ],
)
def test_the_wording_of_each_kind_of_split(cells, y, rules):
    text = export_text(DecisionTreeClassifier().fit(pd.DataFrame({"x": cells}), y))
    assert set(re.findall(r"^\|--- (.*)", text, flags=re.MULTILINE)) == rules


def test_fractional_rows_are_shown_as_shares():
    model = ID3Classifier().fit([[1], [1], [1], [2], [np.nan]], [0, 0, 0, 1, 1])
    assert export_text(model).splitlines() == [
        "|--- feature_0 <= 1.5 or 75% of missing",
        "|   |--- class: 0",
        "|--- feature_0 > 1.5 or 25% of missing",
        "|   |--- class: 1",
    ]
    weights = model.tree_.value[1:, 0] * model.tree_.weighted_n_node_samples[1:, None]
    assert np.allclose(weights, [[3, 0.75], [0, 1.25]])


@pytest.mark.parametrize(
    "options",
    [{}, {"max_depth": 0}, {"feature_names": ["x"]}, {"spacing": 1}, {"show_weights": True}],
)
@pytest.mark.parametrize("Model", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_the_layout_is_scikit_learns(Model, options):
    X, y = np.arange(9)[:, None], [0, 0, 0, 0, 0, 7, 7, 7, 8]
    theirs = sklearn_tree.export_text(getattr(sklearn_tree, Model.__name__)().fit(X, y), **options)
    assert export_text(Model().fit(X, y), **options) == short(theirs.replace(">  ", "> "))


@pytest.mark.parametrize("decimals", [0, 2, 5])
@pytest.mark.parametrize("Model", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_decimals_round_as_scikit_learn_does(Model, decimals):
    X, y = np.arange(9)[:, None] / 8, [0, 0, 0, 0, 0, 7, 7, 7, 8]
    theirs = getattr(sklearn_tree, Model.__name__)(max_depth=1).fit(X, y, np.arange(1, 10) / 7)
    ours = Model(max_depth=1).fit(X, y, np.arange(1, 10) / 7)
    options = {"decimals": decimals, "show_weights": True}
    expected = sklearn_tree.export_text(theirs, **options).replace(">  ", "> ")
    assert export_text(ours, **options) == expected


def test_a_lone_leaf_and_a_tree_3000_deep():
    assert export_text(DecisionTreeRegressor().fit([[0], [1]], [2, 2])) == "|--- value: [2]\n"
    model = DecisionTreeClassifier().fit(np.arange(3000)[:, None], np.arange(3000) % 2)
    assert export_text(model, max_depth=None).count("class:") == 3000
    assert "truncated branch of depth 2989" in export_text(model)


def test_a_small_prediction_keeps_its_digits():
    assert "value: [1.25e-05]" in export_text(DecisionTreeRegressor().fit([[0]], [1.25e-5]))


def test_names_can_be_replaced_but_not_miscounted():
    model = ID3Classifier().fit(*load_weather())
    text = export_text(model, feature_names=list("abcd"), class_names=np.array(["stay", "go"]))
    assert text.startswith("|--- a = overcast\n|   |--- class: go\n")
    with pytest.raises(ValueError, match="feature_names must hold 4 names; got 1"):
        export_text(model, feature_names=["a"])
    with pytest.raises(ValueError, match="class_names must hold 2 names; got 3"):
        export_text(model, class_names=["a", "b", "c"])


def test_only_a_fitted_single_tree_is_exported():
    forest = RandomForestClassifier(n_estimators=1, random_state=0).fit(*load_penguins())
    assert "_mm <= " in export_text(forest.estimators_[0])
    with pytest.raises(ValueError, match="single forestlib tree"):
        export_text(forest)
    with pytest.raises(NotFittedError):
        export_text(C45Classifier())
