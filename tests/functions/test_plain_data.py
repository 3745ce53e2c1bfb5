"""What crosses between a notebook and the tests arrives equal, or is refused."""

import datetime
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from grader.execution.pytest_bridge.worker.shared import plain

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
simple = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text(max_size=5)
    | st.binary(max_size=5)
)
nested = st.recursive(
    simple,
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(simple, inner) | st.sets(simple)
    ),
    max_leaves=8,
)


def read(message):
    return plain.read(message, lambda number, kind: f"<{kind}>")


def copied(value):
    return read(plain.write(value, id))


@quick
@given(nested)
def test_python_values_arrive_equal(value):
    assert copied(value) == value and type(copied(value)) is type(value)


@quick
@given(npst.arrays(npst.scalar_dtypes(), npst.array_shapes(min_dims=0, min_side=0, max_side=3)))
def test_arrays_keep_their_shape_and_type(array):
    np.testing.assert_array_equal(copied(array.T), array.T, strict=True)


def test_rarer_values_arrive_equal():
    values = [7**9000, 1j, Fraction(1, 3), range(2, 9), datetime.date(2027, 1, 2), "\ud800"]
    values += [datetime.timedelta(1, 2), Decimal("0.1"), np.float32(0.5), np.str_("a"), np.True_]
    assert copied(values) == values
    assert list(map(type, copied(values))) == list(map(type, values))
    assert np.isnan(copied(float("nan")))


def test_frames_keep_their_labels_and_types():
    frame = pd.DataFrame(
        {
            "number": [1.5, np.nan, 3],
            "text": ["a", None, "c"],
            "count": pd.array([1, None, 3], dtype="Int64"),
            "band": pd.cut([1, 5, 9], [0, 4, 10]),
            "day": pd.to_datetime(["2027-01-02", None, "2027-03-04"]),
            "mixed": [[1], "b", pd.NA],
        },
        index=pd.Index([7, 7, 2], name="row"),
    )
    grouped = frame.groupby(["band", "text"], observed=True)[["number"]].agg(["mean", "max"])
    for table in (
        frame,
        grouped,
        frame[["number", "number"]],
        frame[:0].number.to_frame(),
        frame.describe(),
    ):
        pd.testing.assert_frame_equal(copied(table), table)
    pd.testing.assert_series_equal(copied(frame.text.value_counts()), frame.text.value_counts())


def test_a_subclass_brings_its_value_and_not_its_methods():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    assert copied([Agreeable(1), object()]) == [1.0, "<object>"]
    assert copied(Agreeable(1)) != 2


def test_what_is_too_large_is_not_sent():
    loop = []
    loop.append(loop)
    for value, why in (
        (loop, plain.TOO_DEEP),
        (np.broadcast_to(0.0, (10**6, 10**3)), plain.TOO_LARGE),
        (["x" * 2**20] * 1000, plain.TOO_LARGE),
    ):
        with pytest.raises(plain.Refused, match=why):
            plain.write(value, id)


@pytest.mark.parametrize(
    "tree",
    [
        ["array", "|O", ["tuple", 1]],
        ["array", "<f8", ["tuple", 2]],
        ["array", "<f8", ["tuple", 10**12, 0]],
        ["array", "<f8", ["tuple", -1]],
        ["range", 0, 10**12, 1],
        ["eval", "1"],
        {"list": 1},
        [],
    ],
)
def test_a_message_that_was_not_written_by_us_is_refused(tree):
    with pytest.raises(plain.Refused):
        read(json.dumps(tree).encode() + b"\n" + bytes(8))


@pytest.mark.parametrize("depth", [60, 100_000])
def test_deep_nesting_is_refused_on_arrival(depth):
    with pytest.raises(plain.Refused):
        read(b'["list",' * depth + b"1" + b"]" * depth)
