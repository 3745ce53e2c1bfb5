# The library sets, by the year in which students had such libraries. Without a clue, they are
# tried in this order.
#
#   pythons   the versions that have wheels for it. The grader's own is used if it is among them
#   pins      what it installs
#   packages  versions for listed packages whose newest would not fit the year
#   authors   the Python in a notebook's metadata, or the matplotlib in its figures, that suggests it
#   clues     fits an error, with its explanation, that this set is likely to cure

# Installed in every set. The bounds keep out later releases that old libraries may not survive.
common: [ipykernel>=6.29, ipykernel<8, ipython<10, jinja2<4, pillow<12.1, python-dateutil<3, requests<3, setuptools<80]

sets:
  - name: '2024'
    pythons: ['3.12', '3.11']
    pins: [numpy==1.26.4, pandas==2.2.3, scikit-learn==1.5.2, scipy==1.13.1, matplotlib==3.8.4,
           seaborn==0.13.2, pyparsing==3.1.4, joblib==1.4.2, threadpoolctl==3.5.0]
    packages: [imbalanced-learn<0.13, lightgbm<4.6, plotly<6, statsmodels<0.15, xgboost<2.2,
               pyarrow<19, shap<0.47, tensorflow<2.19, tensorflow-cpu<2.19]
    authors: ['3.11', '3.12', matplotlib 3.8, matplotlib 3.9]
    clues: scikit-learn 1\.6|numpy 2|numpy removed|scipy 1\.14|matplotlib 3\.9|matplotlib\.cm|plotly 6|plain floats|pandas 3

  - name: '2022'
    pythons: ['3.11', '3.10', '3.9']
    pins: [numpy==1.23.5, pandas==1.5.3, scikit-learn==1.1.3, scipy==1.10.1, matplotlib==3.6.3,
           seaborn==0.11.2, pyparsing==3.1.4, joblib==1.4.2, threadpoolctl==3.5.0]
    packages: [imbalanced-learn<0.11, lightgbm<4, plotly<6, statsmodels<0.15, xgboost<2,
               pyarrow<15, shap<0.45, tensorflow<2.13, tensorflow-cpu<2.13, category-encoders<2.7,
               typing-extensions>=4.6]  # IPython needs it, and TensorFlow 2.12.1 would go back.
    authors: ['3.9', matplotlib 3.5, matplotlib 3.6]
    clues: seaborn 0\.12|seaborn renamed|scikit-learn 1\.2(?!, newer)|matplotlib 3\.7|numpy 1\.24

  - name: '2025'
    pythons: ['3.12', '3.13', '3.14', '3.11']
    pins: [numpy==2.3.5, pandas==2.3.3, scikit-learn==1.7.2, scipy==1.16.3, matplotlib==3.10.7,
           seaborn==0.13.2, pyparsing==3.2.5, joblib==1.5.2, threadpoolctl==3.6.0]
    packages: [plotly<7, statsmodels<0.15]
    authors: ['3.13', matplotlib 3.10]
    clues: scikit-learn 1\.8

  - name: '2023'
    pythons: ['3.11', '3.10', '3.9']
    pins: [numpy==1.23.5, pandas==1.5.3, scikit-learn==1.2.2, scipy==1.10.1, matplotlib==3.7.5,
           seaborn==0.13.2, pyparsing==3.1.4, joblib==1.4.2, threadpoolctl==3.5.0]
    packages: [imbalanced-learn<0.12, lightgbm<4.2, plotly<6, statsmodels<0.15, xgboost<2.1,
               pyarrow<15, shap<0.45, tensorflow<2.16, tensorflow-cpu<2.16, category-encoders<2.7]
    authors: ['3.10', matplotlib 3.7]
    clues: pandas 2\b(?!\.)|scikit-learn 1\.[34](?!, newer)|matplotlib 3\.8|scipy 1\.11

  - name: '2021'
    pythons: ['3.9']
    pins: [numpy==1.21.6, pandas==1.3.5, scikit-learn==0.24.2, scipy==1.7.3, matplotlib==3.4.3,
           seaborn==0.11.2, pyparsing==3.1.4, joblib==1.1.1, threadpoolctl==3.5.0,
           matplotlib-inline==0.1.6]
    packages: [imbalanced-learn<0.9, lightgbm<4, plotly<6, statsmodels<0.13, xgboost<1.6,
               pyarrow<15, shap<0.42, tensorflow<2.11, tensorflow-cpu<2.11, category-encoders<2.6]
    authors: ['3.7', '3.8', matplotlib 3.2, matplotlib 3.3, matplotlib 3.4]
    clues: matplotlib 3\.6 removed|scikit-learn removed this argument|Invalid classes|statsmodels 0\.13

  - name: '2026'
    pythons: ['3.12', '3.13', '3.14']
    pins: [numpy==2.4.6, pandas==3.1.2, scikit-learn==1.9.1, scipy==1.17.1, matplotlib==3.11.2,
           seaborn==0.13.2, pyparsing==3.3.4, joblib==1.6.0, threadpoolctl==3.8.0]
    authors: ['3.14', '3.15', matplotlib 3.11]
    clues: needs pandas 3|^SyntaxError

  - name: '2020'
    pythons: ['3.8']
    pins: [numpy==1.19.5, pandas==0.25.3, scikit-learn==0.22.2.post1, scipy==1.4.1,
           matplotlib==3.1.3, seaborn==0.10.1, pyparsing==2.4.7, joblib==0.14.1,
           threadpoolctl==3.5.0, matplotlib-inline==0.1.6]
    packages: [imbalanced-learn<0.7, lightgbm<4, plotly<6, statsmodels<0.13, xgboost<1.6,
               pyarrow<15, shap<0.42, tensorflow<2.11, tensorflow-cpu<2.11, category-encoders<2.6]
    authors: ['2.7', '3.4', '3.5', '3.6', matplotlib 2.2, matplotlib 3.0, matplotlib 3.1]
    clues: pandas 1 removed|removed Imputer|removed this module|Use to_numpy|no longer bundles|without shuffle=True|removed normed|as a tuple|made this module private|jaccard_score|fit_sample
