# yaml-language-server: $schema=rubric.schema.json
format: 1
name: clusters
title: "Finding groups: clustering irises"
task: clustering

data:
  file: Iris.csv
  # The labels, which must stay out of the features.
  target: Species
  ignore: [Id]
  # No download: the copy that scikit-learn ships, in the layout of Kaggle's file.
  from_sklearn:
    dataset: iris
    columns: [Id, SepalLengthCm, SepalWidthCm, PetalLengthCm, PetalWidthCm, Species]
    row_number: Id
    label: Species
    labels: [Iris-setosa, Iris-versicolor, Iris-virginica]

criteria:
  - id: runs
    title: Runs from top to bottom
    points: 5
    check: runs

  - id: leakage
    title: Labels left out
    points: 10
    check: leakage

  - id: scaling
    title: Feature scaling
    points: 10
    check: scaling
    family: kmeans

  - id: model-kmeans
    title: K-means
    points: 10
    check: model
    family: kmeans

  # The handout asks for 1 to 10. A range that is off by one makes the same point.
  - id: sweep-kmeans
    title: K-means for several K
    points: 10
    check: sweep
    family: kmeans
    setting: n_clusters
    at_least: 8

  - id: elbow
    title: Elbow plot
    points: 10
    check: elbow

  - id: cluster-count
    title: Choice of K
    points: 5
    check: cluster_count
    at_least: 2
    at_most: 4

  - id: score-kmeans
    title: K-means score
    points: 5
    check: score
    family: kmeans
    metric: silhouette
    within: 0.045

  - id: pca
    title: PCA
    points: 5
    check: exploration
    any_of: [pca]

  - id: plots
    title: Scatter plot
    points: 5
    check: plots
    kinds: [scatter, pair]
    hint: Draw the flowers as points on the first two principal components, coloured by cluster.

  - id: model-dbscan
    title: DBSCAN
    points: 10
    check: model
    family: dbscan

  - id: sweep-dbscan
    title: DBSCAN at two radii
    points: 5
    check: sweep
    family: dbscan
    setting: eps

  - id: discussion
    title: Discussion
    points: 10
    check: explanation
    words: 25
    # A reason that touches none of these keeps its points, and goes to review.
    ideas:
      - [density, dense, gap, sparse, radius, eps, neighbourhood]
      - [noise, outlier]
      - [overlap, separate, apart, merge, mix, touch, setosa, versicolor, virginica]
      - [centroid, centre, center, spherical, compact, shape, distance]
      - [number of clusters, in advance, elbow, silhouette]
