"""Votes, neighbourhoods and K-means."""

import numpy as np
from expecting import as_numbers, as_pair, directions, expect


def check_vote(notebook, votes, winner, hint):
    result = notebook.majority_vote(np.array(votes))
    assert result is not None, "The function gives None. Does it end with `return`, not `print`?"
    assert np.size(result) == 1, "Return the winning label alone."
    assert np.ravel(result)[0] == winner, f"For {votes} you give {result}. {hint}"


class TestMajorityVote:
    def test_numbers(self, notebook):
        hint = "Return the label that occurs most often, not its count, its position or an average."
        for votes, winner in (([0, 1, 1], 1), ([9, 4, 7, 4, 2], 4), ([3, 8, 5, 8, 8, 3], 8)):
            check_vote(notebook, votes, winner, hint)
        labels = np.random.permutation(50)[:3].tolist()
        check_vote(notebook, [*labels, labels[1]], labels[1], hint)

    def test_text(self, notebook):
        hint = "Labels can be text: count how often each occurs."
        check_vote(notebook, ["flop", "hit", "hit"], "hit", hint)
        check_vote(notebook, ["oak", "elm", "ash", "elm", "yew"], "elm", hint)

    def test_ties(self, notebook):
        hint = "In a tie the smallest of the tied labels wins, wherever it stands."
        for votes, winner in (([5, 2, 5, 2], 2), ([3, 3, 6, 6, 1], 3), ([9, 7, 8], 7)):
            check_vote(notebook, votes, winner, hint)


def found_by(notebook, X, i, eps):
    result = notebook.neighbourhood(X, i, eps)
    numbers = as_numbers(list(result) if isinstance(result, set) else result)
    assert np.asarray(result).dtype != bool, "Return the rows' positions, not True and False."
    assert numbers.squeeze().ndim <= 1, "Return the rows' positions, not the rows themselves."
    return sorted(numbers.ravel().tolist())


def scattered(size, eps):
    """Ten points, the position of one, and those of the five that lie within `eps` of it."""
    radii = eps * np.array([0, 0.3, 0.7, 0.9, 0.97, 1.03, 1.1, 1.3, 1.8, 3])
    order = np.random.permutation(10)
    X = np.random.normal(size=size) + [radius * directions(size)[0] for radius in radii[order]]
    return X, int(order.argmin()), np.flatnonzero(order < 5).tolist()


def check_others(notebook, size, eps):
    X, i, inside = scattered(size, eps)
    found = found_by(notebook, X, i, eps)
    assert {*found, i} == {*inside} and len(found) == len({*found}), (
        "Measure the straight-line distance from row `i` to each row, and compare that distance, "
        "not its square, with `eps`."
    )
    return i in found


class TestNeighbourhood:
    def test_points_within_the_radius(self, notebook):
        for size, eps in ((2, 0.5), (4, 3.0), (3, 2.0)):
            check_others(notebook, size, eps)

    def test_the_point_itself(self, notebook):
        for eps in (0.8, 1.5):
            assert check_others(notebook, 2, eps), "A point belongs to its own neighbourhood."

    def test_points_on_the_edge(self, notebook):
        X = np.array([[0.0, 0.0], [3.0, 4.0], [9.0, 12.0], [1.0, 0.0]])
        for i, eps, inside in ((0, 5.0, {0, 1, 3}), (2, 10.0, {1, 2})):
            assert {*found_by(notebook, X, i, eps), i} == inside, (
                "A point at a distance of exactly `eps` is inside the neighbourhood."
            )


def clusters(count, size):
    """Lopsided groups around known means: the points, their groups, the means, rough centres."""
    means = 20 * np.random.permutation(count)[:, None] + np.random.normal(size=(count, size))
    labels = np.random.permutation(np.repeat(np.arange(count), 3 + np.arange(count)))
    X = means[labels]
    for k in range(count):
        spread = np.random.normal(size=(3 + k - 1, size))
        X[labels == k] += np.r_[spread, -spread.sum(axis=0, keepdims=True)] / 2
    return X, labels, means, means + np.random.uniform(-1, 1, means.shape)


def step(notebook, X, centres):
    return as_pair(notebook.kmeans_step(X, centres), "the labels and the new centres")


def check_centres(result, means, centres):
    mistakes = [(centres, "Those are the old centres. Move each to the middle of its points.")]
    hint = "Each new centre is the mean of its own points, taken one coordinate at a time."
    expect(result, means, hint, mistakes)


class TestKmeansStep:
    def test_labels(self, notebook):
        hint = "Label each point with the position of its nearest centre, counting from 0."
        for count, size in ((2, 2), (4, 3)):
            X, labels, _, centres = clusters(count, size)
            expect(step(notebook, X, centres)[0], labels, hint)
        # The first point is nearer to one centre in a straight line, and the other along the axes.
        X, centres = np.array([[0.0, 0.0], [6.0, 0.0]]), np.array([[5.0, 0.0], [3.0, 3.0]])
        expect(step(notebook, X, centres)[0], [1, 0], "Nearest means in a straight line.")

    def test_new_centres(self, notebook):
        for count, size in ((2, 2), (3, 4)):
            X, _, means, centres = clusters(count, size)
            check_centres(step(notebook, X, centres)[1], means, centres)

    def test_a_centre_with_no_points(self, notebook):
        for position in (1, 2):
            X, _, means, centres = clusters(2, 2)
            means, centres = (np.insert(c, position, 500, axis=0) for c in (means, centres))
            result = as_numbers(step(notebook, X, centres)[1])
            assert result.shape == centres.shape and np.allclose(result[position], 500), (
                "A centre that gets no points has no mean. It should stay where it is."
            )
            check_centres(result, means, centres)

    def test_leaves_the_old_centres_alone(self, notebook, arguments_after):
        for count in (2, 3):
            X, _, means, centres = clusters(count, 2)
            check_centres(step(notebook, X, centres)[1], means, centres)
        after = arguments_after(notebook.kmeans_step, X, centres)
        assert all(map(np.array_equal, (X, centres), after)), (
            "Your function changes an array that it is given. Work on a copy."
        )


def check_sum_of_squares(notebook, count, size):
    total, labels = np.random.uniform(30, 90), np.random.permutation(np.arange(7) % count)
    radii = np.sqrt(total * np.random.dirichlet(np.ones(7)))
    centres = 3 * np.random.normal(size=(count, size))
    X = centres[labels] + [radius * directions(size)[0] for radius in radii]
    mistakes = [
        (radii.sum(), "That adds up the distances. Add up their squares."),
        (total / 7, "That is the mean over the points. Return the total."),
        (total**0.5, "That is the root of the sum. Return the sum itself."),
    ]
    hint = "Measure each point from the centre that its label names, using the centres as given."
    expect(notebook.sum_of_squares(X, labels, centres), total, hint, mistakes)


class TestSumOfSquares:
    def test_one_cluster(self, notebook):
        for size in (2, 3):
            check_sum_of_squares(notebook, 1, size)

    def test_several_clusters(self, notebook):
        for count, size in ((2, 2), (3, 4)):
            check_sum_of_squares(notebook, count, size)
