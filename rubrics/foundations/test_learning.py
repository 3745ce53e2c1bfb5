"""The sigmoid and gradient descent."""

import numpy as np
from expecting import as_numbers, as_pair, expect


def check_sigmoid(result, p):
    mistakes = [(1 - p, "Your curve falls where it should rise. Check the sign in the exponent.")]
    hint = "The sigmoid is 0.5 at 0 and rises from 0 to 1. Check the brackets of the denominator."
    expect(result, p, hint, mistakes)


def log_odds(p):
    return np.log(p / (1 - p))


class TestSigmoid:
    def test_single_numbers(self, notebook):
        for p in (0.75, 0.1, 0.5, np.random.uniform(0.01, 0.99)):
            check_sigmoid(notebook.sigmoid(float(log_odds(p))), p)

    def test_each_element_of_an_array(self, notebook):
        for shape in (5, (2, 3)):
            p = np.random.uniform(0.01, 0.99, shape)
            check_sigmoid(notebook.sigmoid(log_odds(p)), p)

    def test_far_from_zero(self, notebook):
        for z, p in ((log_odds(0.999), 0.999), (1000.0, 1.0), (-1000.0, 0.0)):
            result = notebook.sigmoid(np.float64(z))
            assert not np.isnan(as_numbers(result)).any(), (
                f"sigmoid({z:g}) gives nan, as infinity divided by infinity does. "
                "Use the form in which the exponential appears once."
            )
            check_sigmoid(result, p)


def descent(rows, features, rate):
    """Arguments for which the gradient is known, and the change that a step makes to w and b."""
    X, w, b = np.random.normal(size=(rows, features)), np.random.normal(size=features), 0.7
    y = np.random.normal(size=rows)

    def loss(point):
        return np.mean(np.square(np.c_[X, np.ones(rows)].dot(point) - y))

    # For a parabola, the slope of a chord is the slope of the curve at its middle.
    start = np.r_[w, b]
    slopes = np.array([loss(start + h) - loss(start - h) for h in np.eye(features + 1)]) / 2
    return (X, y, w, b, rate), -rate * slopes


def check_step(result, start, change, rows, rate, hint):
    mistakes = [
        (start - change, "Your step goes uphill. The gradient points to where the loss grows."),
        (
            start + change / 2,
            "Your step is half as long as it should be. Differentiate the square.",
        ),
        (start + change * rows, "Your step grows with the number of rows. The loss is a mean."),
        (start + change / rate, "The learning rate has no effect on your step."),
        (-change / rate, "That is the gradient. Return the parameters after the step."),
        (start, hint),
    ]
    expect(result, start + change, hint, mistakes)


def check_weights(notebook, rows, features, rate):
    arguments, change = descent(rows, features, rate)
    w, _ = as_pair(notebook.gradient_step(*arguments), "the new w and the new b")
    hint = "Each weight moves by its own slope, which weighs every row's error by that feature."
    check_step(w, arguments[2], change[:-1], rows, rate, hint)


class TestGradientStep:
    def test_weight_of_one_feature(self, notebook):
        for rows, rate in ((5, 0.1), (8, 0.3)):
            check_weights(notebook, rows, 1, rate)

    def test_weights_of_several_features(self, notebook):
        for rows, features, rate in ((6, 3, 0.1), (4, 4, 0.05), (3, 5, 0.2)):
            check_weights(notebook, rows, features, rate)

    def test_intercept(self, notebook):
        for rows, rate in ((5, 0.1), (7, 0.3)):
            arguments, change = descent(rows, 2, rate)
            _, b = as_pair(notebook.gradient_step(*arguments), "the new w and the new b")
            hint = "The intercept takes a step too, from the errors of the old w and the old b."
            check_step(b, arguments[3], change[-1], rows, rate, hint)

    def test_leaves_the_old_weights_alone(self, notebook, arguments_after):
        for rows in (5, 6):
            check_weights(notebook, rows, 2, 0.1)
        arguments, _ = descent(5, 2, 0.1)
        after = arguments_after(notebook.gradient_step, *arguments)
        assert all(map(np.array_equal, arguments, after)), (
            "Your function changes an array that it is given, as `-=` does. Make a new one."
        )
