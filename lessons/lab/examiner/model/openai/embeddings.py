"""OpenAI Embeddings: `POST /v1/embeddings`."""

import base64
import json
import math
import struct
from collections.abc import Sequence

from openai.types import EmbeddingCreateParams

from lessons.lab.examiner.model.fields import Json, at_least, one_of, optional, required
from lessons.lab.examiner.model.notes import Notes
from lessons.lab.examiner.model.openai.vectors import period, vector
from lessons.lab.examiner.model.protocol import PRACTICE_MODEL, Answer
from lessons.lab.values.conversation import Refusal, count_tokens

_MOST_INPUTS = 2048
_MOST_TOKENS = 8192
_SMALL, _LARGE = 1536, 3072
# For one start of a program, whose time the examiner shares.
_ALL_TOKENS, _ALL_NUMBERS = 100_000, 2_000_000
_COST_OF_A_FLOAT = 4  # Writing one out takes far longer than packing it.


class Embeddings:
    def __init__(self) -> None:
        self._tokens = self._numbers = 0

    def create(self, body: Json, notes: Notes) -> Answer:
        used = ("model", "input", "dimensions", "encoding_format")
        notes.read(body, EmbeddingCreateParams, "", *used)
        model, inputs = required(body, "model", str), _inputs(body.get("input"))
        dimensions = _dimensions(body, model, notes)
        form = optional(body, "encoding_format", "float")
        is_packed = one_of(form, ("float", "base64"), "encoding_format") == "base64"
        embed, tokens = _packed if is_packed else vector, sum(count for _, count in inputs)
        self._spend(tokens, len(inputs) * dimensions * (1 if is_packed else _COST_OF_A_FLOAT))
        notes.add(
            "Embeddings here are simulated: texts are near each other as far as their words are "
            "alike in meaning. A real model also reads the order of the words, and their context."
        )
        response = {
            "object": "list",
            "model": model,
            "system_fingerprint": PRACTICE_MODEL,
            "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
            "data": [
                {"object": "embedding", "index": n, "embedding": embed(text, dimensions)}
                for n, (text, _) in enumerate(inputs)
            ],
        }
        made = f"{len(inputs):,} simulated embedding{'s' if len(inputs) > 1 else ''}"
        return Answer(response, f"Made {made} of {dimensions:,} dimensions.")

    def _spend(self, tokens: int, numbers: int) -> None:
        if self._tokens + tokens > _ALL_TOKENS or self._numbers + numbers > _ALL_NUMBERS:
            raise Refusal(
                f"In one run, the practice model embeds up to {_ALL_TOKENS:,} tokens, as up to "
                f"{_ALL_NUMBERS:,} numbers, or {_ALL_NUMBERS // _COST_OF_A_FLOAT:,} as floats.",
                "Embed each text once, ask for fewer `dimensions`, or leave `encoding_format` out.",
                status=413,
            )
        self._tokens += tokens
        self._numbers += numbers


def texts_and_vectors(request: bytes, response: Json) -> list[tuple[str, Sequence[float]]]:
    """Empty unless the response is one of embeddings."""
    match response:
        case {"object": "list", "usage": _, "data": list(data)}:
            texts = [text for text, _ in _inputs(json.loads(request)["input"])]
            return [
                (text, _read(each["embedding"])) for text, each in zip(texts, data, strict=True)
            ]
    return []


def _read(sent: str | list[float]) -> Sequence[float]:
    if isinstance(sent, list):
        return sent
    data = base64.b64decode(sent)
    return struct.unpack(f"<{len(data) // 4}f", data)


def _inputs(given: object) -> list[tuple[str, int]]:
    """Each as a text, with its count of tokens."""
    entries = given if isinstance(given, list) and not _is_tokens(given) else [given]
    if not 1 <= len(entries) <= _MOST_INPUTS:
        raise Refusal(
            f"input: must hold from 1 to {_MOST_INPUTS:,} texts", "Send a long list in batches."
        )
    inputs = []
    for index, entry in enumerate(entries):
        if isinstance(entry, list) and _is_tokens(entry):
            inputs.append((" ".join(map(str, entry)), len(entry)))
        elif isinstance(entry, str) and entry:
            inputs.append((entry, count_tokens(entry)))
        else:
            raise Refusal(
                f"input.{index}: must be a string that is not empty",
                "Look for a blank line or a None among the texts.",
            )
        if inputs[-1][1] > _MOST_TOKENS:
            raise Refusal(
                f"input.{index}: has more than {_MOST_TOKENS:,} tokens",
                "Cut a long text into passages, and embed each.",
            )
    return inputs


def _is_tokens(entries: list[object]) -> bool:
    return bool(entries) and all(type(entry) is int for entry in entries)


def _dimensions(body: Json, model: str, notes: Notes) -> int:
    full = _LARGE if "large" in model else _SMALL
    if (asked := at_least(body, "dimensions", 1)) is None:
        return full
    if asked > _LARGE:
        raise Refusal(f"dimensions: must be at most {_LARGE}", "No model of the service has more.")
    if model == "text-embedding-ada-002":
        notes.warn(model, "`dimensions`", "Use `text-embedding-3-small`.")
    elif asked > full and model.startswith("text-embedding-3"):
        notes.warn(model, f"more than {full} `dimensions`", "Ask for fewer.")
    return asked


def _packed(text: str, dimensions: int) -> str:
    values = period(text, dimensions)
    packed = struct.pack(f"<{len(values)}f", *values) * math.ceil(dimensions / len(values))
    return base64.b64encode(packed[: 4 * dimensions]).decode()
