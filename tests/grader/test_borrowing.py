"""Handing a task to a library is noticed however it is spelt, and honest work is not accused."""

import pytest

from forestcourse.grader.run.borrowing import borrowed
from forestcourse.grader.run.cells import new_namespace, run_cell

TREE = "from sklearn.tree import DecisionTreeRegressor as T\n"


def loan(source, allow=(), forbid=()):
    notebook = new_namespace()
    run_cell(source, "cell", notebook)
    return borrowed("grow", notebook, list(allow), list(forbid))


@pytest.mark.parametrize(
    "source",
    [
        TREE + "def grow(): return T()",
        TREE + "grow = T",
        TREE + "grow = T().fit",
        TREE + "model = T()\ndef grow(): return model",
        TREE + "def helper(): return [T() for _ in 'a']\ndef grow(): return helper()",
        TREE + "def grow(make=T): return make()",
        TREE + "tools = {'a': [T]}\ndef grow(): return tools['a'][0]()",
        TREE + "import functools\ngrow = functools.partial(T)",
        TREE + "import functools\n@functools.cache\ndef grow(): return T()",
        TREE + "def outer(make): return lambda: make()\ngrow = outer(T)",
        TREE + "class grow(T): pass",
        TREE + "class grow:\n    @staticmethod\n    def fit(): return T()",
        "import sklearn.tree as st\ndef grow(): return st.DecisionTreeRegressor()",
        "import sklearn\ndef grow(): return sklearn.tree.DecisionTreeRegressor()",
        "def grow():\n    import sklearn.tree as st\n    return st.DecisionTreeRegressor()",
        "def grow():\n    import sklearn.tree\n    return sklearn.tree.DecisionTreeRegressor()",
        "def grow():\n    from sklearn import tree\n    return lambda: tree.DecisionTreeRegressor",
        "def grow():\n    " + TREE + "    return T()",
    ],
)
def test_a_loan_is_found(source):
    assert loan(source) == "sklearn's DecisionTreeRegressor"
    assert loan(source, allow=["DecisionTreeRegressor"]) == ""


@pytest.mark.parametrize(
    "source",
    [
        TREE + "def grow(): return 1\nto_compare_with = T()",
        TREE + "def grow(T): return T",
        TREE + "def grow(x): return x.T",
        TREE + "def grow():\n    T = 3\n    return [T for _ in 'a']",
        "from forestlib.datasets import load_weather\ndef grow(): return load_weather()",
        "def grow():\n    import not_installed\n    return grow()",
    ],
)
def test_honest_work_is_not(source):
    assert loan(source) == ""


def test_compiled_forestlib_code_is_found():
    source = "from forestlib._engine.jit import read_only as r\ndef grow(): return r"
    assert loan(source) == "forestlib's read_only"


def test_a_task_may_forbid_more():
    source = "def grow():\n    import scipy.stats as s\n    return s.entropy"
    assert loan(source) == ""
    assert loan(source, forbid=["scipy.stats"]) == "scipy's entropy"
