"""all-MiniLM-L6-v2, the real embedding model from which the table is distilled."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

Matrix = NDArray[np.float32]

_MODEL = "Xenova/all-MiniLM-L6-v2"
_BATCH = 64


class MiniLM:
    def __init__(self, weights: str = "model") -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(_MODEL, "tokenizer.json"))
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        path = hf_hub_download(_MODEL, f"onnx/{weights}.onnx")
        self._session = onnxruntime.InferenceSession(path, options)
        self._embedded: dict[str, Matrix] = {}

    def words(self) -> list[str]:
        """Those that it reads as one token, the commonest first."""
        tokens = self._tokenizer.get_vocab()
        return sorted((t for t in tokens if t.isascii() and t.isalpha()), key=tokens.__getitem__)

    def embed(self, texts: Sequence[str]) -> Matrix:
        """A row of length 1 for each text."""
        new = [text for text in dict.fromkeys(texts) if text not in self._embedded]
        tokens = {text: self._tokenizer.encode(text).ids for text in new}
        by_length = defaultdict(list)  # So that no batch needs padding.
        for text, ids in tokens.items():
            by_length[len(ids)].append(text)
        for alike in by_length.values():
            for start in range(0, len(alike), _BATCH):
                batch = alike[start : start + _BATCH]
                vectors = self._run([tokens[text] for text in batch])
                self._embedded.update(zip(batch, vectors, strict=True))
        return np.array([self._embedded[text] for text in texts])

    def _run(self, tokens: list[list[int]]) -> Matrix:
        ids = np.array(tokens)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return unit(self._session.run(None, inputs)[0].mean(axis=1))


def unit(rows: Matrix) -> Matrix:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)
