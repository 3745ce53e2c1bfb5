"""A neuron, a two-layer network and attention."""

import numpy as np
from expecting import as_numbers, expect


def logistic(z):
    return (1 + np.tanh(z / 2)) / 2


def with_either_sigmoid(notebook, check):
    """A mistake in `sigmoid` has cost its points already, so right use of a wrong one passes."""
    try:
        check(logistic)
    except AssertionError:
        if not has_a_curve(notebook):
            raise
        check(lambda z: as_numbers(notebook.sigmoid(z)))


def has_a_curve(notebook):
    try:
        values = as_numbers(notebook.sigmoid(np.array([-1.3, 0.4, 2.1])))
    except Exception:
        return False
    return len(np.unique(values[np.isfinite(values)])) == 3


def weights_for(inputs, sums):
    """Weights that turn these inputs into these weighted sums."""
    return np.linalg.lstsq(inputs, sums, rcond=None)[0]


def check_neuron(notebook, biases):
    def check(sigmoid):
        for size, b in zip((2, 3, 6), biases, strict=True):
            x, z = np.random.normal(size=size), np.random.uniform(0.3, 2)
            w = weights_for(x[None], [z - b])
            mistakes = [
                (z, "That is the weighted sum. A neuron then applies its activation."),
                (sigmoid(z - b), "The bias has no effect on your neuron."),
                (sigmoid(z - b) + b, "The bias is added before the activation, not after it."),
            ]
            hint = "Add up the weighted inputs, add the bias once, and then apply the sigmoid."
            expect(notebook.neuron(x, w, b), sigmoid(z), hint, mistakes)

    with_either_sigmoid(notebook, check)


class TestNeuron:
    def test_without_a_bias(self, notebook):
        check_neuron(notebook, (0.0, 0.0, 0.0))

    def test_with_a_bias(self, notebook):
        check_neuron(notebook, (1.5, -0.8, 0.3))


def check_forward(notebook, shapes, bias):
    def check(sigmoid):
        for rows, inputs, units, outputs in shapes:
            X = np.random.normal(size=(rows, inputs))
            first, second = (np.random.uniform(-2, 2, (rows, size)) for size in (units, outputs))
            b1, b2 = (bias * np.random.normal(size=size) for size in (units, outputs))
            W1, W2 = weights_for(X, first - b1), weights_for(sigmoid(first), second - b2)
            mistakes = [
                (second, "The output layer needs its activation too."),
                (sigmoid(first.dot(W2) + b2), "The hidden layer needs its activation too."),
                (sigmoid(second - b2), "The output layer's bias has no effect."),
            ]
            hint = "Each layer weighs what the one before it gave, adds its own bias and activates."
            expect(notebook.forward(X, W1, b1, W2, b2), sigmoid(second), hint, mistakes)

    with_either_sigmoid(notebook, check)


class TestForward:
    def test_without_biases(self, notebook):
        check_forward(notebook, [(2, 3, 4, 1), (3, 3, 3, 3)], bias=0)

    def test_with_biases(self, notebook):
        check_forward(notebook, [(2, 3, 4, 1), (3, 4, 5, 2), (1, 2, 3, 2)], bias=1)


def check_attention(notebook, queries, keys, width, offset=0.0):
    """Queries are built to give known shares of attention, so the result is known too."""
    shares = np.random.dirichlet(np.full(keys, 2.0), queries)
    K, V = np.random.normal(size=(keys, width)), np.random.normal(size=(keys, width + 2))
    Q = weights_for(K, (np.log(shares) + offset).T).T * width**0.5

    def blend(power):
        return (shares**power / np.sum(shares**power, axis=1)[:, None]).dot(V)

    result = notebook.attention(Q, K, V)
    assert not (offset and np.isnan(as_numbers(result)).any()), (
        "Large scores give nan, because the exponential overflows. A softmax does not change "
        "when the same number is taken from all of a row's scores: which number would help?"
    )
    ones = as_numbers(notebook.attention(Q, K, np.ones_like(V)))
    assert ones.shape != (queries, width + 2) or np.allclose(ones, 1), (
        "Each query's weights should add up to 1. Which axis does your softmax run along?"
    )
    mistakes = [
        (blend(width**0.5), "The scores are not scaled before the softmax."),
        (blend(width**-0.5), "The scores are scaled too much. Look again at what divides them."),
        (blend((width / (width + 2)) ** 0.5), "Scale by the width of the keys, not the values."),
        (shares, "Those are the attention weights. Use them to average the values."),
    ]
    hint = "Go step by step: a score for each query and key, weights that add up to 1, an average."
    expect(result, blend(1), hint, mistakes)


class TestAttention:
    def test_one_query(self, notebook):
        for keys, width in ((2, 4), (3, 5)):
            check_attention(notebook, 1, keys, width)

    def test_several_queries(self, notebook):
        for queries, keys, width in ((3, 3, 4), (2, 4, 9), (5, 2, 3)):
            check_attention(notebook, queries, keys, width)

    def test_large_scores(self, notebook):
        for offset in (0, 1000, 2000):
            check_attention(notebook, 2, 3, 4, offset)
