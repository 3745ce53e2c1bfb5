"""The sentence model of the `suggestions` extra: downloaded once, and run on this machine."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

MODEL = "Xenova/all-MiniLM-L6-v2"
_TOKENS = 256
"""As many as the model was trained to read."""
_MAX_PIECES = 4

Vectors = NDArray[np.float64]


@cache
def load() -> Callable[[str], Vectors]:
    """A function from a text to its unit vector. Raises `ImportError` without the extra."""
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(_file("tokenizer.json")).compile()
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The page must stay quick meanwhile.
    session = onnxruntime.InferenceSession(_file("onnx/model_quantized.onnx"), options)

    def vector_of(text: str) -> Vectors:
        first, *words, last = tokenizer.encode(text, padding=None, truncation=None).ids
        pieces = []
        for start in range(0, len(words) or 1, _TOKENS - 2)[:_MAX_PIECES]:
            ids = np.array([[first, *words[start : start + _TOKENS - 2], last]], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            pieces.append(session.run(None, inputs)[0][0])
        mean: Vectors = np.concatenate(pieces).mean(axis=0, dtype=np.float64)
        return mean / np.linalg.norm(mean)

    return vector_of


def _file(name: str) -> str:
    """The path of one of the model's files. The hub is asked only if it is not here yet."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, name)
    return cached if isinstance(cached, str) else str(hf_hub_download(MODEL, name))
