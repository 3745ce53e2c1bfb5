format: 1
name: insurance
title: "Assignment 2: predicting medical charges"
task: regression

data:
  file: insurance.csv
  target: charges
  url: https://raw.githubusercontent.com/stedy/Machine-Learning-with-R-datasets/ff933238d9c30da179b7e3ad4b6ca938d67efc53/insurance.csv
  sha256: 505c1cbc2e63d0363bac59501563df2530aadf4cdb9cfee226f4ef32f5468281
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

  - id: exploration
    title: Exploration
    points: 8
    check: exploration
    any_of: [correlation_heatmap, feature_importance, summary_statistics, pca]

  - id: plots
    title: Plots
    points: 7
    check: plots
    kinds: [scatter, box, pair, bar]
    at_least: 2

  - id: encoding
    title: Categorical columns
    points: 5
    check: encoding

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

  - id: model-linear
    title: Linear regression
    points: 5
    check: model
    family: linear

  - id: model-tree
    title: Decision tree
    points: 5
    check: model
    family: tree

  - id: model-forest
    title: Random forest
    points: 5
    check: model
    family: forest

  - id: model-svm
    title: Support vector regression
    points: 5
    check: model
    family: svm

  - id: score-linear
    title: Linear regression score
    points: 3
    check: score
    family: linear
    metric: r2
    within: 0.02

  - id: score-tree
    title: Decision tree score
    points: 3
    check: score
    family: tree
    metric: r2
    within: 0.39

  - id: score-forest
    title: Random forest score
    points: 3
    check: score
    family: forest
    metric: r2
    within: 0.065

  - id: score-svm
    title: Support vector regression score
    points: 3
    check: score
    family: svm
    metric: r2
    within: 0.16
    at_least: 0.01  # better than predicting the mean, whatever par is

  - id: metrics
    title: Metrics
    points: 9
    check: metrics
    metrics: [r2, mae, rmse]
    each_model: true

  - id: discussion
    title: Discussion
    points: 9
    check: discussion
    metric: r2
    winner_points: 5
    within: 0.02
    # A reason that touches none of these keeps its points, and goes to review.
    ideas:
      - [interaction, additive, together, combination, joint, smoking, smoker, bmi]
      - [non-linear, not linear, straight line, a line, curve, bend, jump, threshold, step, split, complex, flexible]
      - [averaging, ensemble, many trees, multiple trees, different trees, vote, bagging, boosting, combine, variance, noise]
      - [overfit, underfit, generalise, memorise, bias, regularisation, too deep]
      - [scaling, scaled, normalise, distance, outlier, skew, kernel]
