"""A sentence model's files: finding or downloading them, and reading the model's own settings."""

import hashlib
import json
import logging
import mmap
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from plausibly.errors import InputError
from plausibly.wording import quoted

log = logging.getLogger(__name__)

SUGGESTED = "Xenova/all-MiniLM-L6-v2"
# Raise this with each correction to embedding: it makes the next run embed every text again.
_METHOD = 2
# The tokens in a window, for a model that was not saved by Sentence Transformers.
_USUAL_WINDOW = 256
_GRAPHS = "onnx/model.onnx", "model.onnx"
_TOKENIZER = "tokenizer.json"
_SETTINGS = (
    *("1_Pooling/config.json", "sentence_bert_config.json"),
    *("tokenizer_config.json", "config.json"),
)
# Each pooling of Sentence Transformers, by its flag in older files, in the order of joining.
_POOLINGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
# In ONNX's protobuf, the entry of a tensor's `external_data` that names a file, up to its length.
_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")


class SentenceModel(NamedTuple):
    """A model on this machine, and how it is meant to be used."""

    graph: Path
    tokenizer: Path
    weights: tuple[Path, ...]  # the files of the weights that the graph does not hold itself
    poolings: tuple[str, ...]  # their results are joined end to end
    window: int  # the most tokens that it reads at once
    lowers_case: bool

    def digest(self) -> str:
        """Return what identifies the model's embeddings, whatever its name and folder."""
        use = json.dumps([_METHOD, self.poolings, self.window, self.lowers_case])
        whole = hashlib.sha256(use.encode())
        for path in self.graph, self.tokenizer, *self.weights:
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        return whole.hexdigest()[:32]


def find_model(name: str) -> SentenceModel:
    """Return the model in a folder, or one on Hugging Face, downloaded if it must be."""
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise InputError(
            "--embed needs more packages. Install Plausibly with its extra embed, as in "
            "`pip install '.[embed]'` in its checkout."
        )
    folder = Path(name).expanduser()
    if not (folder.exists() or name.startswith((".", "/", "~"))):
        folder = _cached(name) or _download(name)
    if not ((graph := _graph_in(folder)) and (folder / _TOKENIZER).is_file()):
        raise InputError(
            f"--embed is {quoted(name)}, which is no folder with a tokenizer.json and a model.onnx "
            "or onnx/model.onnx. Name such a folder, or a model on Hugging Face."
        )
    weights = _weights_of(graph)
    if missing := [path for path in weights if not path.is_file()]:
        raise InputError(
            f"The model of --embed keeps its weights in {missing[0]}, which is missing. Copy that "
            "file from where the model came from."
        )
    pooling, sentence, tokenizer, network = (_read_settings(folder / file) for file in _SETTINGS)
    limits = tokenizer.get("model_max_length"), network.get("max_position_embeddings")
    # A tokenizer that has no limit is saved with one of 1e30.
    lengths = [n for n in limits if isinstance(n, int) and 0 < n < 10**9]
    if not (sentence and lengths):
        lengths.append(_USUAL_WINDOW)
    window = sentence.get("max_seq_length") or min(lengths)
    if not (isinstance(window, int) and window > 0):
        raise InputError(
            f"{folder / _SETTINGS[1]}: max_seq_length is {quoted(str(window))}, which is no number "
            "of tokens. Correct it, or name another model with --embed."
        )
    poolings = _read_poolings(pooling, folder / _SETTINGS[0])
    lowers_case = bool(sentence.get("do_lower_case"))
    return SentenceModel(graph, folder / _TOKENIZER, weights, poolings, window, lowers_case)


def _graph_in(folder: Path) -> Path | None:
    return next((folder / file for file in _GRAPHS if (folder / file).is_file()), None)


def _weights_of(graph: Path) -> tuple[Path, ...]:
    """Return the files that a graph names, such as model.onnx_data, whether or not they exist."""
    if not graph.stat().st_size:
        return ()
    with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        names = {content[at.end() : at.end() + at[1][0]] for at in _LOCATION.finditer(content)}
    paths = sorted(Path(name.decode(errors="replace")) for name in names)
    # ONNX allows none outside the graph's folder, and such a graph fails to load.
    return tuple(graph.parent / path for path in paths if not (path.anchor or ".." in path.parts))


def _read_settings(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    with suppress(ValueError):
        if isinstance(settings := json.loads(path.read_bytes()), dict):
            return settings
    raise InputError(f"{path} is no JSON object. Download the model of --embed again.")


def _read_poolings(settings: dict[str, Any], path: Path) -> tuple[str, ...]:
    flagged = [
        _POOLINGS.get(flag, flag)
        for flag in _POOLINGS | settings
        if flag.startswith("pooling_mode_") and settings.get(flag)
    ]
    named = settings.get("pooling_mode") or flagged or "mean"
    poolings = tuple(map(str, named if isinstance(named, list) else [named]))
    if unknown := [pooling for pooling in poolings if pooling not in _POOLINGS.values()]:
        raise InputError(
            f"{path} asks for the pooling {quoted(unknown[0])}, which Plausibly does not have. "
            "Name another model with --embed, or load your own embeddings."
        )
    return poolings


def _cached(name: str) -> Path | None:
    """Return the model's folder in Hugging Face's cache, if no file that it has is lacking."""
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer = try_to_load_from_cache(name, _TOKENIZER)
    except ValueError:  # no model can have this name
        return None
    if not (isinstance(tokenizer, str) and (graph := _graph_in(folder := Path(tokenizer).parent))):
        return None
    # The cache also answers for a file that is known not to exist. The suggested model needs none.
    has_settings = name == SUGGESTED or all(
        try_to_load_from_cache(name, file) is not None for file in _SETTINGS
    )
    return folder if has_settings and all(path.is_file() for path in _weights_of(graph)) else None


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files

    log.info("Downloading the model that --embed names.")
    try:
        offered = list_repo_files(name)
        graph = next(file for file in _GRAPHS if file in offered)
        folder = Path(hf_hub_download(name, _TOKENIZER)).parent
        for path in _weights_of(Path(hf_hub_download(name, graph))):
            hf_hub_download(name, path.relative_to(folder).as_posix())
        for file in _SETTINGS:
            if file in offered:
                hf_hub_download(name, file)
            else:  # noted as the cache itself would, so that no later run needs the network
                absent = folder.parents[1] / ".no_exist" / folder.name / file
                absent.parent.mkdir(parents=True, exist_ok=True)
                absent.touch()
    except Exception as error:  # its class depends on the HTTP client of the library's version
        raise InputError(
            f"The model of --embed, {quoted(name)}, is not cached in full and can't be downloaded. "
            f"Check the network, and that it has ONNX weights, as {SUGGESTED} does; or name its "
            "folder."
        ) from error
    return folder
