"""imbalanced-learn: its resamplers and pipelines."""

from ..adapter import Adapter

ADAPTER = Adapter(
    "imblearn",
    distributions=["imbalanced-learn"],
    estimators=["imblearn"],
    imports="from imblearn.over_sampling import RandomOverSampler",
    examples={"RandomOverSampler().fit_resample(X, labels)": "fit resample"},
)
