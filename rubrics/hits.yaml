format: 1
name: hits
title: "Hit or flop: classifying songs"
task: classification

data:
  file: dataset-of-10s.csv
  target: target
  ignore: [track, artist, uri]
  url: https://raw.githubusercontent.com/fortyTwo102/The-Spotify-Hit-Predictor-Dataset/6b7bd01d62587f412cc96fe5040ac39c064d4e74/dataset-of-10s.csv
  sha256: a76c3d334ac4a65690f6ad407279ffcec5819997d800377f33f4cd36fe3917b7
  practice: practice.csv

criteria:
  - id: runs
    title: Runs from top to bottom
    points: 5
    check: runs

  - id: missing-values
    title: Missing values
    points: 5
    check: missing_values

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
    within: 0.03

  - id: score-tree
    title: Decision tree score
    points: 4
    check: score
    family: tree
    metric: accuracy
    within: 0.075

  - id: score-svm
    title: Support vector machine score
    points: 4
    check: score
    family: svm
    metric: accuracy
    within: 0.055

  - id: metrics
    title: Metrics
    points: 10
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
      - [interaction, together, combination, mix, danceability, loudness, energy, instrumentalness]
      - [non-linear, linear, boundary, straight line, curve, kernel, margin, threshold, complex, flexible]
      - [averaging, ensemble, many trees, multiple trees, different trees, vote, bagging, boosting, combine, variance, noise]
      - [overfit, underfit, generalise, memorise, bias, regularisation, too deep, shallow]
      - [scaling, scaled, distance, dimension, outlier, overlap]
