format: 1
name: foundations
title: "Foundations: the lectures' formulas in numpy"
task: functions

criteria:
  - id: runs
    title: Runs from top to bottom
    points: 4
    check: runs

  - id: sigmoid
    title: Sigmoid
    points: 6
    check: pytest
    tests: [foundations/test_learning.py::TestSigmoid]
    seconds: 5

  - id: gradient-step
    title: One step of gradient descent
    points: 12
    check: pytest
    tests: [foundations/test_learning.py::TestGradientStep]
    seconds: 5

  - id: neuron
    title: A neuron
    points: 6
    check: pytest
    tests: [foundations/test_networks.py::TestNeuron]
    seconds: 5

  - id: forward
    title: A two-layer forward pass
    points: 10
    check: pytest
    tests: [foundations/test_networks.py::TestForward]
    seconds: 5

  - id: euclidean
    title: Euclidean distance
    points: 4
    check: pytest
    tests: [foundations/test_similarity.py::TestEuclidean]
    seconds: 5

  - id: manhattan
    title: Manhattan distance
    points: 4
    check: pytest
    tests: [foundations/test_similarity.py::TestManhattan]
    seconds: 5

  - id: cosine
    title: Cosine similarity
    points: 6
    check: pytest
    tests: [foundations/test_similarity.py::TestCosine]
    seconds: 5

  - id: polynomial-kernel
    title: Polynomial kernel
    points: 4
    check: pytest
    tests: [foundations/test_similarity.py::TestPolynomialKernel]
    seconds: 5

  - id: rbf-kernel
    title: RBF kernel
    points: 6
    check: pytest
    tests: [foundations/test_similarity.py::TestRbfKernel]
    seconds: 5

  - id: majority-vote
    title: Majority vote
    points: 6
    check: pytest
    tests: [foundations/test_groups.py::TestMajorityVote]
    seconds: 5

  - id: neighbourhood
    title: ε-neighbourhood
    points: 6
    check: pytest
    tests: [foundations/test_groups.py::TestNeighbourhood]
    seconds: 5

  - id: kmeans-step
    title: One step of K-means
    points: 10
    check: pytest
    tests: [foundations/test_groups.py::TestKmeansStep]
    seconds: 5

  - id: sum-of-squares
    title: Within-cluster sum of squares
    points: 4
    check: pytest
    tests: [foundations/test_groups.py::TestSumOfSquares]
    seconds: 5

  - id: attention
    title: Scaled dot-product attention
    points: 12
    check: pytest
    tests: [foundations/test_networks.py::TestAttention]
    seconds: 5
