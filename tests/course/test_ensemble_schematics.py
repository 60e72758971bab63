"""The schematics of ensembles say what the models say, and the trials hold rows out."""

import matplotlib.pyplot as plt
import pytest

from forestcourse.display.ensembles import draw_bagging, draw_vote
from forestcourse.trials import breiman_trials
from forestlib import RandomForestClassifier
from forestlib.datasets import load_penguins


def words(figure):
    plt.close(figure)
    return [text.get_text() for text in figure.axes[0].texts]


def test_bagging_names_the_rows_left_out_and_the_winner():
    drawn = words(draw_bagging("ABC", ["AAB", "CCC", "BCC"], ["no", "yes", "yes"]))
    left_out = [text.removeprefix("out of bag: ") for text in drawn if "out of bag" in text]
    assert left_out == ["C", "A, B", "A"]
    assert drawn[-1].endswith("yes, by 2 of 3")


@pytest.mark.parametrize("row", [0, 160, 300])
def test_each_drawn_vote_is_that_trees_prediction(row):
    penguins, species = load_penguins()
    X = penguins.select_dtypes("number").dropna()
    forest = RandomForestClassifier(5, max_features=1, max_depth=2, random_state=0)
    forest.fit(X, species[X.index])
    case = X.iloc[[row]]
    drawn = [text for text in words(draw_vote(forest, case)) if text in forest.classes_]
    assert drawn == [member.predict(case)[0] for member in forest.estimators_]


def test_a_pass_of_ten_trials_tests_every_row_once():
    trials = breiman_trials("sonar")
    tested = [tuple(row) for _, (X_test, _) in trials[:10] for row in X_test]
    assert len(trials) == 30
    assert len(tested) == len(set(tested)) == 208
