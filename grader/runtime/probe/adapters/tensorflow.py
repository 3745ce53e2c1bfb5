"""TensorFlow: its random numbers and its confusion matrix. Its models are Keras's."""

from __future__ import annotations

from ..adapter import SEED, Adapter
from ..calls import Call, Observation
from ..observers.metric_functions import metric
from ..recorder import recorder
from . import keras


def _gradient(call: Call) -> Observation:
    if call.by_student:
        yield
        recorder.missed("the rows of a training loop with `GradientTape` were not followed")


ADAPTER = Adapter(
    "tensorflow",
    distributions=["tensorflow", "tensorflow-cpu"],
    observers={
        "tensorflow": {
            "GradientTape.gradient": _gradient,
            "math.confusion_matrix": metric(["confusion_matrix"]),
        },
        # TensorFlow's private copy of Keras, which editors suggest for imports.
        "tensorflow.python.keras.engine.training": keras.OBSERVERS,
    },
    seeders={"tensorflow": lambda tensorflow: tensorflow.random.set_seed(SEED)},
)
