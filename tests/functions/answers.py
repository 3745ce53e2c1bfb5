"""Answers to `foundations`: a right one unlike the reference, and plausible mistakes."""

IN_PLAIN_PYTHON = """
    import math
    from collections import Counter
    import numpy

    @numpy.vectorize
    def sigmoid(value):
        return 1 / (1 + math.exp(-value)) if value >= 0 else math.exp(value) / (1 + math.exp(value))
    def dot(u, v):
        return sum(p * q for p, q in zip(u, v))
    def gradient_step(rows, targets, weights, intercept, rate):
        new = list(weights)
        misses = [dot(row, weights) + intercept - t for row, t in zip(rows, targets)]
        for row, miss in zip(rows, misses):
            intercept -= rate * 2 * miss / len(rows)
            new = [w - rate * 2 * miss * x / len(rows) for w, x in zip(new, row)]
        return [new, intercept]
    def neuron(x, w, b):
        return float(sigmoid(dot(x, w) + b))
    def forward(X, W1, b1, W2, b2):
        layer = lambda x, W, b: [neuron(x, W[:, j], b[j]) for j in range(len(b))]
        return [layer(layer(x, W1, b1), W2, b2) for x in X]
    # %%
    euclidean_distance = math.dist
    manhattan_distance = lambda p, q: sum(abs(i - j) for i, j in zip(p, q))
    def cosine_similarity(p, q):
        return numpy.float32(dot(p, q) / math.sqrt(dot(p, p) * dot(q, q)))
    def polynomial_kernel(p, q, d=3, c=1):
        return math.pow(dot(p, q) + c, d)
    def rbf_kernel(p, q, g):
        return math.e ** (-g * euclidean_distance(p, q) ** 2)
    def majority_vote(votes):
        counts = Counter(votes.tolist())
        return min(counts, key=lambda label: (-counts[label], label))
    def neighbourhood(points, i, radius):
        return {j for j, point in enumerate(points) if math.dist(point, points[i]) <= radius}
    def kmeans_step(points, old):
        labels = [min(range(len(old)), key=lambda k: math.dist(p, old[k])) for p in points]
        groups = [[p for p, label in zip(points, labels) if label == k] for k in range(len(old))]
        return labels, [sum(group) / len(group) if group else c for group, c in zip(groups, old)]
    def sum_of_squares(points, labels, centres):
        return sum(math.dist(p, centres[k]) ** 2 for p, k in zip(points, labels))
    def attention(queries, keys, values):
        from scipy.special import softmax
        return [softmax([dot(q, k) / len(q) ** 0.5 for k in keys]) @ values for q in queries]
"""

# By criterion: what to replace in the reference's code, with what, and words of the hint.
MISTAKES = {
    "sigmoid": [
        ("np.exp(-np.clip", "np.exp(np.clip", "sign in the exponent"),
        ("1 / (1 + np.exp(-np.clip(z, -700, 700)))", "np.exp(z) / (1 + np.exp(z))", "nan"),
    ],
    "gradient-step": [
        ("X @ w + b - y", "y - (X @ w + b)", "uphill"),
        ("2 * X.T", "X.T", "half as long"),
        ("return w - learning_rate * slope_w,", "w -= learning_rate * slope_w; return w,", "`-=`"),
    ],
    "neuron": [("sigmoid(w @ x + b)", "sigmoid(w @ x)", "bias has no effect")],
    "forward": [("sigmoid(X @ W1 + b1)", "X @ W1 + b1", "hidden layer needs its activation")],
    "euclidean": [
        ("np.sqrt(np.sum((a - b) ** 2))", "np.sum((a - b) ** 2)", "square of the distance"),
        ("np.sqrt(np.sum((a - b) ** 2))", "print(np.linalg.norm(a - b))", "not `print`"),
    ],
    "manhattan": [
        ("np.sum(np.abs(a - b))", "np.abs(np.sum(a - b))", "cancel"),
        ("np.sum(np.abs(a - b))", "np.abs(a - b)", "should be one number"),
    ],
    "cosine": [
        ("(np.linalg.norm(a) * np.linalg.norm(b))", "np.linalg.norm(a) * np.linalg.norm(b)", "both")
    ],
    "polynomial-kernel": [("(a @ b + c) ** degree", "(a @ b) ** degree + c", "inside the power")],
    "rbf-kernel": [
        ("gamma * np.sum((a - b) ** 2)", "gamma * np.linalg.norm(a - b)", "square of the distance"),
        ("-gamma * np.sum((a - b) ** 2))", "-gamma * np.sum((a - b) ** 2)).round(2)", "round"),
    ],
    "majority-vote": [
        ("values[counts.argmax()]", "counts.max()", "not its count"),
        ("values[counts.argmax()]", "max(labels, key=list(labels).count)", "In a tie"),
    ],
    "neighbourhood": [
        ("distances <= eps", "distances < eps", "exactly `eps`"),
        ("distances <= eps", "(distances > 0) & (distances <= eps)", "its own neighbourhood"),
        ("np.flatnonzero(distances <= eps)", "distances <= eps", "not True and False"),
    ],
    "kmeans-step": [
        (".mean(axis=0)", ".mean()", "one coordinate at a time"),
        ("np.unique(labels):", "range(len(centres)):", "stay where it is"),
        ("centres.astype(float)", "centres", "Work on a copy"),
    ],
    "sum-of-squares": [
        ("(X - centres[labels]) ** 2", "np.linalg.norm(X - centres[labels], axis=1)", "squares")
    ],
    "attention": [
        (" / np.sqrt(K.shape[1])", "", "not scaled"),
        (" - scores.max(axis=1, keepdims=True)", "", "overflows"),
        ("weights.sum(axis=1, keepdims=True)", "weights.sum()", "Which axis"),
    ],
}
