format: 1
name: cancer
title: "Benign or malignant: classifying tumours"
task: classification

data:
  file: data.csv
  target: diagnosis
  ignore: [id]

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
    within: 0.05

  - id: score-tree
    title: Decision tree score
    points: 4
    check: score
    family: tree
    metric: accuracy
    within: 0.08

  - id: score-svm
    title: Support vector machine score
    points: 4
    check: score
    family: svm
    metric: accuracy
    within: 0.05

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
