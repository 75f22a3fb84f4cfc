"""A model's own settings and files, on a tiny model whose tokens are rows of a table."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from plausibly.errors import InputError
from plausibly.models.documents.encoder import embed
from plausibly.models.documents.model_files import find_model

TOKENS = ["[CLS]", "[SEP]", "[UNK]", "a", "b", "c"]
TABLE = np.random.default_rng(0).normal(size=(len(TOKENS), 4)).astype("<f4")
POOLING, SENTENCE = "1_Pooling/config.json", "sentence_bert_config.json"


def field(number, *parts):
    """A protobuf field: a small integer, or else text and messages joined."""
    if isinstance(parts[0], int):
        return bytes([number << 3, parts[0]])
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    size = [len(body)] if len(body) < 128 else [len(body) % 128 + 128, len(body) // 128]
    return bytes([number << 3 | 2, *size]) + body


def graph(weights_file):
    """An ONNX model that looks each token up. The fields' numbers are those of onnx.proto."""
    data = field(9, TABLE.tobytes())
    if weights_file:
        data = field(13, field(1, "location"), field(2, weights_file)) + field(14, 1)
    table = field(5, *(field(1, n) for n in TABLE.shape), field(2, 1), field(8, "table"), data)
    node = field(1, field(1, "table"), field(1, "input_ids"), field(2, "out"), field(4, "Gather"))
    ends = [
        field(number, field(1, name), field(2, field(1, field(1, kind))))
        for number, name, kind in [(11, "input_ids", 7), (12, "out", 1)]
    ]
    return field(1, 8) + field(7, node, field(2, "tiny"), table, *ends) + field(8, field(2, 13))


def write_model(folder, settings, weights_file=None):
    tokenizer = Tokenizer(models.WordLevel({t: at for at, t in enumerate(TOKENS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    tokenizer.enable_truncation(3)  # many models are saved with some such limit
    files = {name: json.dumps(content).encode() for name, content in settings.items()}
    files |= {"tokenizer.json": tokenizer.to_str().encode(), "onnx/model.onnx": graph(weights_file)}
    if weights_file:
        files[f"onnx/{weights_file}"] = TABLE.tobytes()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return str(folder)


def embedding(folder, text):
    return embed(find_model(folder), [text], lambda _: None)[0]


def direction(vector):
    return pytest.approx(vector / np.linalg.norm(vector), abs=1e-5)


CLS, SEP, UNK, A, B, C = TABLE


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        ({"pooling_mode_mean_tokens": True}, CLS + A + B + SEP),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, CLS),
        ({"pooling_mode_max_tokens": True}, np.max([CLS, A, B, SEP], axis=0)),
        ({"pooling_mode_lasttoken": True}, SEP),
        ({"pooling_mode": "weightedmean"}, CLS + 2 * A + 3 * B + 4 * SEP),
        ({"pooling_mode": ["mean_sqrt_len_tokens", "cls"]}, np.r_[(CLS + A + B + SEP) / 2, CLS]),
    ],
)
def test_a_models_own_pooling(tmp_path, pooling, expected):
    assert embedding(write_model(tmp_path, {POOLING: pooling}), "a b") == direction(expected)


@pytest.mark.parametrize(
    ("settings", "n_windows"),
    [
        ({}, 4),
        ({"tokenizer_config.json": {"model_max_length": 512}}, 4),
        ({"config.json": {"max_position_embeddings": 102}}, 10),
        ({SENTENCE: {"max_seq_length": 12}, "config.json": {"max_position_embeddings": 512}}, 100),
        ({SENTENCE: {"max_seq_length": 1002}}, 1),
        (
            {
                SENTENCE: {"do_lower_case": False},
                "tokenizer_config.json": {"model_max_length": 512},
            },
            2,
        ),
    ],
)
def test_every_token_counts_in_windows_of_the_models_own_length(tmp_path, settings, n_windows):
    found = embedding(write_model(tmp_path, settings), "a " * 600 + "b " * 399 + "c")
    assert found == direction(600 * A + 399 * B + C + n_windows * (CLS + SEP))


def test_a_model_that_wants_lower_case(tmp_path):
    folder = write_model(tmp_path, {SENTENCE: {"do_lower_case": True}})
    assert embedding(folder, "A") == direction(CLS + A + SEP)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({POOLING: {"pooling_mode": "median"}}, 'the pooling "median"'),
        ({POOLING: []}, "is no JSON object"),
        ({SENTENCE: {"max_seq_length": "long"}}, 'max_seq_length is "long"'),
    ],
)
def test_settings_that_cannot_be_followed(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        find_model(write_model(tmp_path, settings))


def test_weights_beside_the_graph_are_part_of_the_model(tmp_path):
    folder = write_model(tmp_path, {}, "model.onnx_data")
    before, weights = find_model(folder).digest(), tmp_path / "onnx/model.onnx_data"
    weights.write_bytes((-TABLE).tobytes())
    assert find_model(folder).digest() != before
    weights.unlink()
    with pytest.raises(InputError, match="onnx_data, which is missing"):
        find_model(folder)


def test_weights_that_a_cache_keeps_in_another_folder(tmp_path):
    folder = write_model(tmp_path / "model", {}, "model.onnx_data")
    weights = tmp_path / "model/onnx/model.onnx_data"
    weights.symlink_to(weights.rename(tmp_path / "blob"))
    assert embedding(folder, "a") == direction(CLS + A + SEP)


def test_embeddings_that_were_made_another_way_are_made_again(project):
    folder = write_model(project.folder / "model", {})
    project.load("documents", "document_id,text,known_label\n1,a,x\n2,b,y\n3,a c,")
    held = (
        "select vector from _plausibly.embeddings where until_run is null and text_hash = md5('b')"
    )
    project.run("--embed", folder)

    # These embeddings are marked with a hash of the same files, which ignores how they are used.
    files = [project.folder / "model" / name for name in ("onnx/model.onnx", "tokenizer.json")]
    mark = hashlib.sha256(b"".join(hashlib.sha256(file.read_bytes()).digest() for file in files))
    spoiled = f"vector = [1, 0, 0, 0], content_hash = '{mark.hexdigest()[:32]}'"
    project.sql(f"update _plausibly.embeddings set {spoiled}")
    project.sql("update _plausibly.runs set findings = null")  # as the code that made them left it
    project.run("--embed", folder)
    assert project.sql(held) == [(direction(CLS + B + SEP),)]

    project.run(
        "--embed", write_model(project.folder / "model", {POOLING: {"pooling_mode": "lasttoken"}})
    )
    assert project.sql(held) == [(direction(SEP),)]
    assert project.last_run("documents_labelled") == (3,)


@pytest.fixture
def hub(tmp_path):
    """The address of a server that offers one model, as Hugging Face does."""
    folder = tmp_path / "offered"
    write_model(folder, {POOLING: {"pooling_mode_cls_token": True}}, "model.onnx_data")
    files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}
    listing = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in files]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            body = files.get(path.split("/", 5)[-1], b"")
            body = json.dumps(listing).encode() if "/tree/" in path else body
            self.send_response(200 if body else 404)
            self.send_header("X-Repo-Commit", "1" * 40)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_download_has_the_weights_and_settings_and_then_needs_no_network(tmp_path, hub):
    def python(code, **variables):
        own = {"HF_ENDPOINT": hub, "HF_HUB_CACHE": str(tmp_path / "cache"), "NO_PROXY": "127.0.0.1"}
        own |= {"HF_HOME": str(tmp_path / "home"), "HF_TOKEN": "", **variables}
        command = [sys.executable, "-c", code]
        return subprocess.run(command, env=os.environ | own, capture_output=True, text=True)

    use = """
from plausibly.models.documents.encoder import embed
from plausibly.models.documents.model_files import find_model
print(embed(find_model("team/tiny"), ["a b"], lambda _: None)[0].tolist())
"""
    python("""
from huggingface_hub import hf_hub_download
for file in "onnx/model.onnx", "tokenizer.json":
    hf_hub_download("team/tiny", file)
""").check_returncode()
    assert "is not cached in full" in python(use, HF_HUB_OFFLINE="1").stderr
    for offline in "0", "1":
        outcome = python(use, HF_HUB_OFFLINE=offline)
        assert outcome.returncode == 0, outcome.stderr
        assert json.loads(outcome.stdout) == direction(CLS)
