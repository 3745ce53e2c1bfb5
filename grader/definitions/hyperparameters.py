"""The names of each built-in family's hyperparameters, in its libraries old and new.

They are written out so that a rubric can be checked without importing those libraries.
"""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split()) | {"n_jobs", "random_state", "verbose"}


_SGD = _names(
    """alpha average class_weight early_stopping epsilon eta0 fit_intercept l1_ratio
    learning_rate loss max_iter n_iter_no_change penalty power_t shuffle tol
    validation_fraction warm_start"""
)
_STATSMODELS = _names(
    """L1_wt check_rank cov_kwds cov_type disp family full_output hasconst k_constant maxiter
    method missing offset sigma start_params use_t weights"""
)
LINEAR = _STATSMODELS | _names(
    """C alpha alpha_1 alpha_2 alpha_init alpha_per_target alphas average base_estimator
    class_weight compute_score copy copy_X criterion cv early_stopping eps epsilon
    estimator eta0 fit_intercept fit_path gcv_mode is_data_valid is_model_valid jitter
    l1_ratio lambda_1 lambda_2 lambda_init learning_rate link loss max_iter max_n_alphas
    max_skips max_subpopulation max_trials min_samples n_alphas n_iter n_iter_no_change
    n_nonzero_coefs n_subsamples noise_variance normalize penalty positive power power_t
    precompute quantile residual_threshold scoring selection shuffle solver solver_options
    stop_n_inliers stop_probability stop_score store_cv_results store_cv_values
    threshold_lambda tol validation_fraction warm_start"""
)
LOGISTIC = (
    _SGD
    | _STATSMODELS
    | _names(
        """C Cs cv dual intercept_scaling l1_ratios multi_class refit scoring solver
    use_legacy_attributes"""
    )
)
POLYNOMIAL = LINEAR | LOGISTIC | _names("degree include_bias interaction_only")
TREE = _names(
    """ccp_alpha class_weight criterion max_depth max_features max_leaf_nodes
    min_impurity_decrease min_impurity_split min_samples_leaf min_samples_split
    min_weight_fraction_leaf monotonic_cst splitter"""
)
FOREST = TREE | _names(
    """base_estimator bootstrap estimator max_samples n_estimators oob_score replacement
    sampling_strategy warm_start"""
)
BOOSTING = _names(
    """algorithm alpha bagging_fraction bagging_freq base_estimator base_score booster
    boosting boosting_type callbacks categorical_feature categorical_features ccp_alpha
    class_weight colsample_bylevel colsample_bynode colsample_bytree criterion device
    device_type early_stopping early_stopping_round early_stopping_rounds
    enable_categorical estimator eta eval_metric feature_fraction feature_types
    feature_weights gamma gpu_id grow_policy importance_type init interaction_constraints
    interaction_cst is_unbalance l2_regularization lambda lambda_l1 lambda_l2
    learning_rate loss max_bin max_bins max_cat_threshold max_cat_to_onehot max_delta_step
    max_depth max_features max_iter max_leaf max_leaf_nodes max_leaves metric
    min_child_samples min_child_weight min_data_in_leaf min_gain_to_split
    min_impurity_decrease min_impurity_split min_samples_leaf min_samples_split
    min_split_gain min_split_loss min_weight_fraction_leaf missing monotone_constraints
    monotonic_cst multi_strategy n_estimators n_iter_no_change nthread num_boost_round
    num_class num_iterations num_leaves num_parallel_tree num_threads objective predictor
    quantile quantile_alpha reg_alpha reg_lambda sampling_method scale_pos_weight scoring
    seed silent subsample subsample_for_bin subsample_freq tol tree_method
    use_label_encoder validate_parameters validation_fraction verbosity warm_start"""
)
SVM = _SGD | _names(
    """C break_ties cache_size coef0 decision_function_shape degree dual gamma
    intercept_scaling kernel multi_class nu probability shrinking"""
)
KNN = _names(
    """algorithm leaf_size metric metric_params n_neighbors outlier_label p radius weights"""
)
BAYES = _names(
    """alpha binarize class_prior fit_prior force_alpha min_categories norm priors
    var_smoothing"""
)
MLP = _names(
    """activation alpha batch_size beta_1 beta_2 early_stopping epsilon hidden_layer_sizes
    learning_rate learning_rate_init loss max_fun max_iter momentum n_iter_no_change
    nesterovs_momentum power_t shuffle solver tol validation_fraction warm_start"""
)
KMEANS = _names(
    """algorithm batch_size bisecting_strategy compute_labels copy_x init init_size max_iter
    max_no_improvement n_clusters n_init precompute_distances reassignment_ratio tol"""
)
DBSCAN = _names("""algorithm eps leaf_size metric metric_params min_samples p""")
