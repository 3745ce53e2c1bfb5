"""What the tests share. They build each input backwards from its answer, so they hold no solution.

Every test tries several inputs, so that no fixed answer passes it.
"""

import numpy as np


def expect(result, right, hint, mistakes=()):
    """`mistakes` pairs what a well-known mistake would give with the hint for that mistake."""
    numbers, right = as_numbers(result), np.asarray(right, dtype=float)
    if matches(numbers, right):
        return
    for wrong, diagnosis in mistakes:
        assert not matches(numbers, np.asarray(wrong, dtype=float)), diagnosis
    assert numbers.shape == right.shape or numbers.size == right.size == 1, (
        f"The result should be {described(right)}, but it is {described(numbers)}."
    )
    assert not np.allclose(numbers, right, rtol=0, atol=0.0051) or not is_rounded(numbers), (
        "The result is close, but not exact. Do not round it."
    )
    raise AssertionError(hint)


def as_numbers(result):
    assert result is not None, "The function gives None. Does it end with `return`, not `print`?"
    try:
        return np.asarray(result, dtype=float)
    except (TypeError, ValueError):
        hint = "The result should be a number, or numbers in rows of the same length."
        raise AssertionError(hint) from None


def as_pair(result, names):
    assert isinstance(result, tuple | list) and len(result) == 2, f"Return two things: {names}."
    return result


def matches(numbers, right):
    fits = numbers.shape == right.shape or numbers.size == right.size == 1
    return fits and np.allclose(numbers, right, rtol=1e-5, atol=1e-6)


def is_rounded(numbers):
    return numbers.any() and np.array_equal(numbers, numbers.round(5))


def described(array):
    return f"an array of shape {array.shape}" if array.ndim else "one number"


def directions(size):
    """Vectors of length 1, at right angles to each other, turned at random."""
    return np.linalg.qr(np.random.normal(size=(size, size)))[0]
