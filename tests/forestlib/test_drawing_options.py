"""The options of `export_graphviz` and `plot_tree`, against scikit-learn's."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from sklearn import tree as sklearn_tree

import forestlib as fl
from forestlib.datasets import load_weather

from .kit import CART, each, numbers

STRING = r'"(?:[^"\\]|\\.)*"'


@pytest.fixture(autouse=True)
def no_open_figures():
    pyplot.close("all")
    yield
    pyplot.close("all")


def twins(kind, weighted=True):
    """The same tree from both libraries."""
    X, y = numbers(kind, 150)
    weight = np.random.default_rng(0).uniform(0.5, 2, 150) if weighted else None
    kinds = kind, getattr(sklearn_tree, kind.__name__)
    return [each(max_depth=2, min_samples_leaf=12).fit(X, y, weight) for each in kinds]


def nested(dot, node="0"):
    """A graph as nested labels, which do not depend on how its nodes are numbered."""
    label = re.search(rf"^{node} \[label=({STRING})", dot, re.MULTILINE)[1]
    arrows = re.findall(rf"^{node} -> (\d+)(.*)", dot, re.MULTILINE)
    return label, [(style, nested(dot, child)) for child, style in arrows]


def settings(dot):
    return {line for line in dot.splitlines() if not line[0].isdigit() and "rank=" not in line}


@each(CART)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_depth": 1, "label": "root", "class_names": True, "rotate": True},
        {"label": "none", "impurity": False, "precision": 1, "fontname": "Times"},
        {"proportion": True, "feature_names": list("abcd"), "class_names": list("xyz")},
        {"filled": True, "rounded": True, "leaves_parallel": True},
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_graphviz_says_what_scikit_learn_says(kind, options, weighted):
    ours, theirs = twins(kind, weighted)
    ours, theirs = (
        fl.export_graphviz(ours, **options),
        sklearn_tree.export_graphviz(theirs, **options),
    )
    assert nested(ours) == nested(theirs)
    assert settings(ours) == settings(theirs)
    assert ours.count("rank=same") == theirs.count("rank=same")


@each(CART)
def test_fills_are_as_strong_as_scikit_learn_s(kind):
    def strengths(dot):
        fills = re.findall(r'fillcolor="(#\w+)"', dot)
        return np.sort([1 - min(to_rgb(fill)) for fill in fills])

    ours, theirs = twins(kind)
    dot = fl.export_graphviz(ours, filled=True)
    expected = strengths(sklearn_tree.export_graphviz(theirs, filled=True))
    assert strengths(dot) == pytest.approx(expected * 0.6 / (1 - 57 / 255), abs=0.01)
    ax = fl.plot_tree(ours, filled=True, ax=Figure().subplots())
    drawn = [1 - min(patch.get_facecolor()[:3]) for patch in ax.patches]
    assert np.sort(drawn) == pytest.approx(strengths(dot))


def test_graphviz_goes_to_a_path_or_an_open_file(tmp_path):
    model, stream = fl.ID3Classifier().fit(*load_weather()), io.StringIO()
    text = fl.export_graphviz(model, node_ids=True)
    assert r'0 [label="node #0\noutlook?\nentropy = 0.94\nsamples = 14\nvalue = [5, 9]"]' in text
    assert '0 -> 3 [label="sunny"]' in text
    assert fl.export_graphviz(model, tmp_path / "tree.dot", node_ids=True) is None
    fl.export_graphviz(model, stream, node_ids=True)
    assert (tmp_path / "tree.dot").read_text() == stream.getvalue() == text


@pytest.mark.parametrize("kind", [fl.DecisionTreeClassifier, fl.ID3Classifier])
def test_users_text_stays_text_in_graphviz(kind):
    names = ['a"] ; 9 [label="b', "<b>&amp; \\"]
    model = kind().fit(pd.DataFrame({names[0]: names}), names)
    dot = fl.export_graphviz(model, class_names=model.classes_, fontname=names[0])
    assert re.findall(r"(\d+) \[label", re.sub(r"-> \d+|" + STRING, "", dot)) == ["0", "1", "2"]
    assert r"<b>&amp;amp; \\" in dot

    dot = fl.export_graphviz(model, class_names=model.classes_, special_characters=True)
    for label in re.findall(r"label=<(.*)>\] ;", dot):
        assert {part.tag for part in ElementTree.fromstring(f"<p>{label}</p>")} <= {"br"}
    assert "class = &lt;b&gt;&amp;amp;" in dot


@each(CART)
@pytest.mark.parametrize("label", ["all", "root", "none"])
def test_the_drawing_has_scikit_learn_s_numbers(kind, label):
    ours, theirs = twins(kind)
    options = {"impurity": True, "proportion": True, "precision": 2, "label": label}
    ax = fl.plot_tree(ours, ax=Figure().subplots(), **options)
    drawn = [text.get_text() for text in ax.texts]
    for box in sklearn_tree.plot_tree(theirs, **options):
        lines = box.get_text().replace("samples =", "n =").split("\n")
        if len(lines) == 1:
            continue  # "True" or "False"
        if kind is fl.DecisionTreeRegressor:  # only a leaf shows its value, as its title
            value = lines.pop().removeprefix("value = ")
            assert value in drawn or "<=" in lines[0]
        assert {re.sub(".* <=", "≤", line) for line in lines} <= set(drawn)


def test_node_numbers_symbolic_classes_and_corners():
    model = fl.DecisionTreeClassifier().fit([[0], [1]], ["no", "yes"])
    ax = fl.plot_tree(model, node_ids=True, class_names=True, rounded=False)
    drawn = [text.get_text() for text in ax.texts]
    assert drawn[-6:] == ["y[0]", "1 of 1", "node #1", "y[1]", "1 of 1", "node #2"]
    assert len(ax.patches[0].get_path()) < len(fl.plot_tree(model).patches[0].get_path())


def test_the_current_axes_are_used_unless_they_hold_a_drawing():
    model = fl.DecisionTreeClassifier().fit([[0], [1]], ["no", "yes"])
    figure = pyplot.figure(figsize=(20, 10))
    assert fl.plot_tree(model).figure is figure
    assert figure.get_size_inches().tolist() == [20, 10]
    assert fl.plot_tree(model).figure is not figure

    pyplot.figure()
    for position in (1, 2):
        ax = pyplot.subplot(1, 2, position)
        assert fl.plot_tree(model) is ax
    assert len(fl.plot_tree(model, ax=ax).patches) == 3


@pytest.mark.parametrize("draw", [fl.plot_tree, fl.export_graphviz])
@pytest.mark.parametrize("option", ["label", "filled", "precision", "max_depth"])
def test_a_bad_option_is_named(draw, option):
    with pytest.raises(ValueError, match=option):
        draw(fl.DecisionTreeRegressor().fit([[0]], [0]), **{option: -1})
