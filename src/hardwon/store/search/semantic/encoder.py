"""Turning text into a vector with a sentence-embedding model in ONNX form."""

import atexit
import os
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from hardwon.model.text import well_formed

Vector = NDArray[np.float32]

MOST_TOKENS = 128
HEADING_WEIGHT = 0.5
_MOST_CHARACTERS = 12 * MOST_TOKENS


# Python ends a background thread by unwinding it, which aborts the process if it is inside the runtime. So all use of
# the runtime holds this lock, and the process takes it for good as it exits.
_runtime = threading.Lock()
atexit.register(_runtime.acquire, timeout=10)


class Encoder:
    def __init__(self, weights: str, tokenizer: str) -> None:
        with _runtime:
            self._session = _session(weights)
            self._inputs = [wanted.name for wanted in self._session.get_inputs()]
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        # A model that cannot embed fails here, and not in a search.
        self._pooled("hardwon")

    def encode(self, text: str) -> Vector:
        """Of length 1. The first line, which names the subject, would otherwise drown in the details."""
        text = well_formed(text.strip()[:_MOST_CHARACTERS])
        heading, _, rest = text.partition("\n")
        whole = self._pooled(text)
        return unit(whole + HEADING_WEIGHT * self._pooled(heading)) if rest else whole

    def _pooled(self, text: str) -> Vector:
        # One text a call: a quantized model's result depends on what else is in the batch.
        with _runtime:
            ids = np.array(
                [self._tokenizer.encode(text, padding=None, truncation=Truncation(MOST_TOKENS)).ids], "int64"
            )
            given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            states = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return unit(np.atleast_2d(states).mean(axis=0))


def unit(vectors: NDArray[np.number]) -> Vector:
    """Each scaled to length 1."""
    floats = vectors.astype(np.float32)
    floats /= np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-9)
    return floats


def _session(weights: str) -> Any:
    # ONNX Runtime starts its telemetry, and writes a device id, as soon as it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # One thread: this runs in the background of someone's working day.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
