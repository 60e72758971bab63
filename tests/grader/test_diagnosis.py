"""What is said about mistakes that no author foresaw."""

import numpy as np
import pytest

from forestcourse.grader.mark.diagnosis import Miss, diagnose
from forestcourse.grader.mark.error_hints import meaning_of
from forestcourse.grader.mark.patterns import OneOf
from forestcourse.grader.mark.plain import plain

INPUTS = [np.random.default_rng(n).uniform(1, 9, n) for n in (3, 4, 6)]


def said(right, wrong):
    return diagnose([Miss({"x": x}, plain(right(x)), plain(wrong(x)), 1e-6) for x in INPUTS])


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (np.log2, np.log, "np.log is used in place of np.log2"),
        (np.log, np.log2, "np.log2 is used in place of np.log."),
        (np.log2, np.log10, "np.log10 is used in place of np.log2"),
        (np.mean, lambda x: -x.mean(), "wrong sign"),
        (np.mean, np.sum, "len(x) times too large"),
        (np.sum, np.mean, "len(x) times too small"),
        (lambda x: x / x.sum(), lambda x: x, "sum(x) times too large"),
        (lambda x: x.var(ddof=1), np.var, "(n - 1) / n"),
        (np.std, np.var, "square root missing"),
        (np.mean, lambda x: 2 * x.mean(), "2 times the right ones"),
        (len, lambda x: len(x) + 1, "too large by 1"),
        (np.mean, lambda x: x.mean().round(2), "rounded"),
        (np.sqrt, lambda x: np.sqrt(x).astype(int), "lost their fractions"),
        (np.mean, lambda x: 1 / x.mean(), "upside down"),
        (np.mean, lambda x: np.nan, "nan"),
        (np.mean, lambda x: None, "None"),
        (lambda x: None, np.mean, "asks for None"),
        (np.mean, lambda x: 0.5, "the same on all"),
        (np.mean, lambda x: [x.mean(), 7], "right number is inside it"),
        (np.mean, lambda x: str(x.mean()), "a string"),
        (np.sum, np.sqrt, "sum or a mean missing"),
        (np.sort, lambda x: np.sort(x)[::-1], "reverse order"),
        (np.sort, lambda x: np.roll(np.sort(x), 1), "wrong order"),
        (np.cumsum, lambda x: np.cumsum(x)[:-1], "last entry is missing"),
        (np.cumsum, lambda x: [0, *np.cumsum(x)], "without its first entry"),
        (np.sqrt, lambda x: np.sqrt(x)[:, None], "shape (3, 1)"),
        (lambda x: [x, x], lambda x: np.c_[x, x], "rows and columns are swapped"),
        (lambda x: x - x[:, None] / 2, lambda x: x[:, None] - x / 2, "rows and columns swapped"),
        (lambda x: {"low": 1}, lambda x: {"Low": 1}, "lacks the keys ['low']"),
        (lambda x: OneOf([[0, x[0]], [1, x[1]]]), lambda x: [1, -x[1]], "wrong sign"),
    ],
)
def test_a_regular_error_is_named(right, wrong, words):
    assert words in said(right, wrong)


def test_a_pair_of_arrays_is_not_said_to_have_a_shape():
    words = said(lambda x: [x[:1], x], lambda x: [x[:1], x[:1]])
    assert "length 1, where the task asks for 3" in words and "shape" not in words


def test_no_cause_is_guessed_from_the_length_of_a_list_that_the_check_made():
    assert diagnose([Miss({}, [[]], [[0], [1]], 1e-6, is_fact=True)]) == ""


@pytest.mark.parametrize("seed", range(30))
def test_nothing_is_read_into_unrelated_numbers(seed):
    rng = np.random.default_rng(seed)
    assert said(np.mean, lambda x: rng.uniform(-9, 9)) == ""


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("[1, 2][np.array([True, False])]", "np.asarray"),
        ("[1, 2] / 2", "np.asarray"),
        ("([1, 2] == 1).sum()", "np.asarray"),
        ("np.ones(2) ^ 2", "written **"),
        ("bool(np.ones(2) > 0)", "one True or False"),
        ("np.ones(2) + np.ones(3)", "different shapes"),
        ("np.ones(2)[np.ones(3) > 0]", "mask"),
        ("np.ones(2)[1.0]", "must be integers"),
        ("np.ones(2)[0, 0]", "dimensions"),
        ("np.ones(2)[2]", "past the end"),
        ("[1].sort()[0]", "is None"),
        ("max([])", "nothing to choose"),
        ("np.argmax([])", "nothing to choose"),
        ("__import__('math').log2(0)", "logarithm"),
        ("np.random.default_rng().randint(2)", "no randint"),
        ("np.bincount(['a'])", "wrong type"),
    ],
)
def test_real_errors_are_put_into_plain_words(code, words):
    with pytest.raises(Exception) as caught:
        eval(code)
    assert words in meaning_of(caught.typename, str(caught.value))
