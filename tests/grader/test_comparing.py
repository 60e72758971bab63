"""Plain data, and the patterns that it is compared with."""

import json
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from forestcourse.grader.mark.patterns import Between, OneOf, Scale, differences, seal
from forestcourse.grader.mark.plain import NotPlain, decode, encode, plain


@dataclass
class Split:
    feature: int
    threshold: float


def through_json(value):
    return decode(json.loads(json.dumps(encode(value))))


@pytest.mark.parametrize(
    ("expected", "actual", "fits"),
    [
        ([1, 2], np.array([1.0, 2.0]), True),
        ([1, 2], (1, 2), True),
        ([1, 2], pd.Series([1, 2], index=[7, 3]), True),
        ([1, 2], {2, 1}, True),
        ([1, 2], [2, 1], False),
        ([1, 2], [1], False),
        ([1, 2], [[1, 2]], False),
        (0.6, 0.1 + 0.2 + 0.3, True),
        (0.25, Fraction(1, 4), True),
        (0.6, 0.6001, False),
        (0.6, "0.6", False),
        (0.6, np.nan, False),
        (np.nan, np.nan, True),
        (np.inf, -np.inf, False),
        (10**7, 10**7 + 1, False),
        (0, None, False),
        ({"feature": 1, "threshold": 0.5}, Split(1, np.float32(0.5)), True),
        ({("a", 1): 1}, {(np.str_("a"), np.int64(1)): 1}, True),
        ({"a": 1}, {"a": 1, "b": 2}, False),
        (OneOf([[0, 1.5], [2, 0.5]]), (2, 0.5), True),
        (OneOf([[0, 1.5], [2, 0.5]]), (2, 1.5), False),
        (Between(1, 2), 2, True),
        (Between(1, 2), np.nan, False),
        (Scale(0.5, 0.9), np.inf, False),
        (seal(0.549, 3), 0.54879, True),
        (seal(0.549, 3), 0.548, True),
        (seal(0.549, 3), 0.547, False),
        (seal(0.0, 3), -1e-9, True),
        (seal(4, 0), 5, False),
        (seal(4, 3), 4.0, True),
        (seal("forest", 3), " Forest", True),
    ],
)
def test_what_fits(expected, actual, fits):
    found = list(differences(through_json(expected), through_json(plain(actual)), 1e-6))
    assert (not found) == fits


@pytest.mark.parametrize(("error", "credit"), [(12, 0), (10, 0), (7, 0.5)])
def test_a_scale_may_run_downwards(error, credit):
    assert [one.credit for one in differences(Scale(zero=10, full=4), error, 0)] == [credit]


@pytest.mark.parametrize(
    "array",
    [np.zeros((0, 3)), np.array([[np.nan, -np.inf]]), np.array(["é", "long"]), np.eye(2) > 0],
)
def test_arrays_come_back(array):
    np.testing.assert_array_equal(through_json(array), array, strict=True)


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float32, object])
def test_arrays_keep_their_type(dtype):
    assert through_json(np.ones(2, dtype)).dtype == dtype


def test_frames_come_back():
    frame = pd.DataFrame(
        {
            "number": [1.5, np.nan],
            "count": pd.array([1, None], dtype="Int64"),
            "kind": pd.Categorical(["u", None]),
        }
    )
    pd.testing.assert_frame_equal(through_json(frame), frame)


@pytest.mark.parametrize("value", [np.ones(2), Between(0, 1), np.random.default_rng(0)])
def test_a_learners_process_may_send_plain_data_only(value):
    with pytest.raises(NotPlain):
        decode(encode(value), trusted=False)
