"""Correct work earns 100, however it is written."""

import pytest

from tests.course.marks import assert_flawless, assert_loses
from tests.course.solutions import STYLES, flat


@pytest.mark.parametrize("data", ["practice", "real"])
@pytest.mark.parametrize("style", STYLES)
def test_every_style_earns_full_marks(check_text, style, data):
    assert_flawless(check_text(STYLES[style], data=data))


def test_default_settings_pass_for_all_but_the_svr(check_text):
    answer = flat(
        tree='predictions["tree"] = DecisionTreeRegressor().fit(X_train, y_train).predict(X_test)',
        forest="""
            forest = RandomForestRegressor().fit(X_train, y_train)
            predictions["forest"] = forest.predict(X_test)
        """,
    )
    assert_loses(check_text(answer), {})


def test_an_imputer_with_nothing_to_fill_is_no_leak(check_text):
    answer = flat(
        missing="""
            from sklearn.impute import SimpleImputer
            df[["age", "bmi"]] = SimpleImputer().fit_transform(df[["age", "bmi"]])
        """
    )
    assert_flawless(check_text(answer))


def test_integer_codes_for_region_get_only_a_remark(check_text):
    result = check_text(STYLES["loop"])
    (encoding,) = (c for c in result.criteria if c.id == "encoding")
    assert encoding.points == 5
    assert any("region" in remark for remark in encoding.remarks)


def test_scaling_before_cross_validation_gets_only_a_remark(check_text):
    answer = flat(
        split="from sklearn.model_selection import cross_validate",
        scale="X = StandardScaler().fit_transform(X)",
        start='wanted = ["r2", "neg_mean_absolute_error", "neg_root_mean_squared_error"]',
        linear="models = [LinearRegression()]",
        tree="models.append(DecisionTreeRegressor(max_depth=4))",
        forest="models.append(RandomForestRegressor(15, min_samples_leaf=5))",
        svm="models.append(SVR(C=10000))",
        metrics="[cross_validate(model, X, y, cv=3, scoring=wanted) for model in models]",
    )
    result = check_text(answer)
    assert_loses(result, {})
    assert {leak.kind for leak in result.observed.leakage} == {"preprocessing_cv"}
    assert next(c for c in result.criteria if c.id == "leakage").remarks
