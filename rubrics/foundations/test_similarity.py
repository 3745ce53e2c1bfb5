"""Distances, cosine similarity and kernels."""

import numpy as np
from expecting import directions, expect


def points_apart(size, distance):
    a = np.random.normal(size=size)
    return a, a + distance * directions(size)[0]


def check_euclidean(notebook, a, b, distance):
    mistakes = [(distance**2, "That is the square of the distance. One step is left.")]
    hint = "Think of Pythagoras: square each coordinate's difference before adding them up."
    expect(notebook.euclidean_distance(a, b), distance, hint, mistakes)


class TestEuclidean:
    def test_in_a_plane(self, notebook):
        check_euclidean(notebook, np.array([1, 2]), np.array([4, 6]), 5)
        check_euclidean(notebook, *points_apart(2, 1.7), 1.7)

    def test_in_any_number_of_dimensions(self, notebook):
        for size in (3, 1, 8):
            distance = np.random.uniform(2, 9)
            check_euclidean(notebook, *points_apart(size, distance), distance)


def check_manhattan(notebook, signs):
    distance, a = np.random.uniform(2, 9), np.random.normal(size=len(signs))
    legs = distance * np.random.dirichlet(np.ones(len(signs))) * signs
    cancelled = "Differences with opposite signs cancel in your sum. Each must count as positive."
    mistakes = [(sign * legs.sum(), cancelled) for sign in (1, -1)]
    mistakes.append((np.hypot.reduce(legs), "That is the straight line. Walk along the axes."))
    hint = "Add up how far apart the points are along each axis."
    expect(notebook.manhattan_distance(a, a + legs), distance, hint, mistakes)


class TestManhattan:
    def test_one_point_beyond_the_other(self, notebook):
        for signs in ([1, 1], [-1, -1, -1]):
            check_manhattan(notebook, signs)

    def test_differences_of_both_signs(self, notebook):
        for signs in ([1, -1], [-1, 1, 1, -1, 1]):
            check_manhattan(notebook, signs)


def vectors_at(cosine, size, lengths):
    along, across = directions(size)[:2]
    return lengths[0] * along, lengths[1] * (cosine * along + np.sin(np.arccos(cosine)) * across)


def check_cosine(notebook, cosine, size, lengths):
    mistakes = [
        (cosine * lengths[0] * lengths[1], "That is the dot product, which grows with length."),
        (1 - cosine, "That is the cosine distance. Similar vectors should score high."),
        (-cosine, "Vectors that point away from each other have a negative similarity."),
        (cosine * lengths[1] ** 2, "Divide by both lengths: check your brackets."),
    ]
    hint = "Only the angle should matter. Check how you work out each vector's length."
    expect(notebook.cosine_similarity(*vectors_at(cosine, size, lengths)), cosine, hint, mistakes)


class TestCosine:
    def test_vectors_of_length_one(self, notebook):
        for cosine, size in ((0.8, 2), (0.3, 4), (0.0, 3)):
            check_cosine(notebook, cosine, size, (1, 1))

    def test_vectors_of_any_length(self, notebook):
        for cosine, size in ((0.6, 3), (1.0, 2), (np.random.uniform(0.1, 0.9), 6)):
            check_cosine(notebook, cosine, size, np.random.uniform(2, 9, 2))

    def test_vectors_that_point_apart(self, notebook):
        for cosine in (-0.4, -1.0):
            check_cosine(notebook, cosine, 3, np.random.uniform(2, 9, 2))


def check_polynomial(notebook, degree, c):
    value = np.random.uniform(20, 60)
    product = value ** (1 / degree) - c
    a, b = vectors_at(0.5, 3, (2, product))
    mistakes = [
        (product**degree + c, "The constant belongs inside the power."),
        (product**degree, "The constant `c` has no effect on your kernel."),
        (value ** (2 / degree), "Your kernel squares, whatever the `degree`."),
    ]
    hint = "Start from the dot product, which is one number. In Python a power is `**`."
    expect(notebook.polynomial_kernel(a, b, degree, c), value, hint, mistakes)


class TestPolynomialKernel:
    def test_degree(self, notebook):
        for degree in (2, 3, 1):
            check_polynomial(notebook, degree, 0.0)

    def test_constant(self, notebook):
        for degree, c in ((2, 1.0), (3, 0.5)):
            check_polynomial(notebook, degree, c)


def check_rbf(notebook, gamma):
    for size in (2, 5):
        value = np.random.uniform(0.05, 0.25)
        distance = (-np.log(value) / gamma) ** 0.5
        mistakes = [
            (value ** (1 / distance), "The kernel uses the square of the distance."),
            (1 / value, "Your kernel grows with distance. It should fade from 1 to 0."),
            (value ** (1 / gamma), "`gamma` has no effect on your kernel."),
            (
                value ** (0.5 / gamma**3),
                "That is the form with a width, sigma. This one takes `gamma`.",
            ),
        ]
        hint = (
            "The kernel is 1 for equal points and fades with distance, faster for a larger gamma."
        )
        expect(notebook.rbf_kernel(*points_apart(size, distance), gamma), value, hint, mistakes)


class TestRbfKernel:
    def test_fades_with_distance(self, notebook):
        check_rbf(notebook, 1.0)
        point = np.array([0.5, -2.0])
        expect(notebook.rbf_kernel(point, point, 1.0), 1, "A point and itself should give 1.")

    def test_gamma(self, notebook):
        for gamma in (0.1, 4.0):
            check_rbf(notebook, gamma)
