"""Embedding texts with a sentence model in ONNX."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plausibly.errors import InputError
from plausibly.models.documents.model_files import SUGGESTED, SentenceModel

_TOKENS_AT_ONCE = 1024
_INPUTS = "input_ids", "attention_mask", "token_type_ids"
# A graph that has this output does its own pooling, and whatever follows that.
_POOLED = "sentence_embedding"
# From an array of [window, token, dimension] to one of [window, dimension].
_POOL: dict[str, Callable[[NDArray[np.float32]], Any]] = {
    "cls": lambda tokens: tokens[:, 0],
    "max": lambda tokens: tokens.max(axis=1),
    "mean": lambda tokens: tokens.mean(axis=1),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=1) / tokens.shape[1] ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, 1, np.arange(tokens.shape[1]) + 1),
    "lasttoken": lambda tokens: tokens[:, -1],
}


def embed(
    model: SentenceModel, texts: Sequence[str], progress: Callable[[float], object]
) -> NDArray[np.float32]:
    """Return for each text the mean of its windows, weighted by their tokens, at a length of 1."""
    tokenizer, session = _open(model)
    encoded = tokenizer.encode_batch([t.lower() if model.lowers_case else t for t in texts])
    windows: dict[int, list[tuple[int, list[int]]]] = {}
    for at, encoding in enumerate(encoded):
        for window in _windows(encoding.ids, encoding.sequence_ids, model.window):
            windows.setdefault(len(window), []).append((at, window))
    n_windows, wanted = (
        sum(map(len, windows.values())),
        {node.name for node in session.get_inputs()},
    )
    outputs = [output.name for output in session.get_outputs()]
    output = _POOLED if _POOLED in outputs else outputs[0]

    # Windows of one length need no padding, which would cost time and move the last digits.
    owners, sums = list[int](), []
    for length, alike in windows.items():
        for start in range(0, len(alike), size := max(_TOKENS_AT_ONCE // max(length, 1), 1)):
            places, tokens = zip(*alike[start : start + size], strict=True)
            ids = np.array(tokens, np.int64)
            inputs = dict(zip(_INPUTS, (ids, np.ones_like(ids), np.zeros_like(ids)), strict=True))
            (found,) = session.run([output], {name: inputs[name] for name in wanted})
            found = found.astype(np.float32)
            if found.ndim == 3:
                # A text with no tokens at all gets zeros, which mean that it has no embedding.
                found = found if length else found.sum(axis=1, keepdims=True)
                found = np.hstack([_POOL[pooling](found) for pooling in model.poolings])
            sums.append(found * length)
            owners += places
            progress(len(places) * len(texts) / n_windows)
    vectors = np.zeros((len(texts), sums[0].shape[1]), np.float32)
    np.add.at(vectors, owners, np.concatenate(sums))
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30))


def _windows(ids: list[int], sequence_ids: list[int | None], most: int) -> Iterator[list[int]]:
    """Cut a text's tokens into windows, each between the special tokens that surround the whole.

    The tokenizer could do this, but some of its versions then drop most of a long text.
    """
    own = [at for at, sequence in enumerate(sequence_ids) if sequence is not None]
    if not own:
        yield ids
        return
    before, text, after = ids[: own[0]], ids[own[0] : own[-1] + 1], ids[own[-1] + 1 :]
    for start in range(0, len(text), size := max(most - len(before) - len(after), 1)):
        yield before + text[start : start + size] + after


@lru_cache(maxsize=1)
def _open(model: SentenceModel) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    try:
        tokenizer = Tokenizer.from_file(str(model.tokenizer))
        options = onnxruntime.SessionOptions()
        # In Hugging Face's cache, a file of weights is a link that may lead to another folder. From
        # 1.24 onnxruntime won't follow that, but it can be handed the contents.
        if model.weights and hasattr(options, "add_external_initializers_from_files_in_memory"):
            names = [path.relative_to(model.graph.parent).as_posix() for path in model.weights]
            contents = [np.memmap(path, mode="r") for path in model.weights]
            sizes = [len(content) for content in contents]
            options.add_external_initializers_from_files_in_memory(names, contents, sizes)
        session = onnxruntime.InferenceSession(model.graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # neither library has a class of its own for these
        raise InputError(
            f"The model of --embed can't be loaded. Download it again, or name another. ({error})"
        ) from error
    if {node.name for node in session.get_inputs()} - {*_INPUTS}:
        raise InputError(
            f"The model of --embed is no sentence model. Name one, such as {SUGGESTED}."
        )
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer, session
