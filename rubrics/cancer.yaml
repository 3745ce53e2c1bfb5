format: 1
name: cancer
title: "Benign or malignant: classifying tumours"
task: classification

data:
  file: data.csv
  target: diagnosis
  ignore: [id]
  # No download: the copy that scikit-learn ships, in the layout of Kaggle's file.
  from_sklearn:
    dataset: breast_cancer
    row_number: id
    label: diagnosis
    labels: [M, B]
    columns: [
      id, diagnosis, radius_mean, texture_mean, perimeter_mean, area_mean, smoothness_mean,
      compactness_mean, concavity_mean, concave points_mean, symmetry_mean,
      fractal_dimension_mean, radius_se, texture_se, perimeter_se, area_se, smoothness_se,
      compactness_se, concavity_se, concave points_se, symmetry_se, fractal_dimension_se,
      radius_worst, texture_worst, perimeter_worst, area_worst, smoothness_worst,
      compactness_worst, concavity_worst, concave points_worst, symmetry_worst,
      fractal_dimension_worst, ""
    ]

criteria:
  - id: runs
    title: Runs from top to bottom
    points: 5
    check: runs

  - id: class-balance
    title: Class balance
    points: 5
    check: class_balance

  - id: exploration
    title: Exploration
    points: 8
    check: exploration
    any_of: [correlation_heatmap, feature_importance, summary_statistics, pca]

  - id: plots
    title: Plots
    points: 8
    check: plots
    kinds: [scatter, box, pair, bar]
    at_least: 2

  - id: split
    title: Training and test rows
    points: 5
    check: split

  - id: scaling
    title: Feature scaling
    points: 5
    check: scaling
    family: svm

  - id: leakage
    title: No leakage
    points: 10
    check: leakage

  - id: model-logistic
    title: Logistic regression
    points: 6
    check: model
    family: logistic

  - id: model-tree
    title: Decision tree
    points: 6
    check: model
    family: tree

  - id: model-svm
    title: Support vector machine
    points: 6
    check: model
    family: svm

  - id: score-logistic
    title: Logistic regression score
    points: 4
    check: score
    family: logistic
    metric: accuracy
    within: 0.075

  - id: score-tree
    title: Decision tree score
    points: 4
    check: score
    family: tree
    metric: accuracy
    within: 0.09

  - id: score-svm
    title: Support vector machine score
    points: 4
    check: score
    family: svm
    metric: accuracy
    within: 0.055

  - id: metrics
    title: Metrics
    points: 15
    check: metrics
    metrics: [accuracy, precision, recall, f1, confusion_matrix]

  - id: discussion
    title: Discussion
    points: 9
    check: discussion
    metric: accuracy
    winner_points: 5
    within: 0.02
    # A reason that touches none of these keeps its points, and goes to review.
    ideas:
      - [linear, separable, separate, boundary, hyperplane, straight line, margin]
      - [non-linear, kernel, curve, interaction, combination, threshold, complex, flexible]
      - [averaging, ensemble, many trees, multiple trees, different trees, vote, bagging, boosting, combine, variance, noise]
      - [overfit, underfit, generalise, memorise, bias, regularisation, small data, few samples]
      - [scaling, scaled, distance, dimension, correlated, outlier, overlap]
