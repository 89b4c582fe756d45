"""A cached model that is damaged is fetched again, from a hub on loopback that serves the real one."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_api

from moot_coordinator.routing.skills import SkillRouter
from moot_coordinator.routing.skills.router import DEFAULT_MODEL
from moot_core.card import Card
from moot_core.embedding.model_files import find_model

MODEL, COMMIT = "moot/small", "c" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        files = self.server.files
        listing = json.dumps({"id": MODEL, "siblings": [{"rfilename": name} for name in files]}).encode()
        body = files.get(self.path.rpartition("/")[2], listing)
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        self.server.seen.append((self.path, self.headers["User-Agent"]))
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    real = find_model(DEFAULT_MODEL)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.files, hub.seen = (
            {"tokenizer.json": real.tokenizer.read_bytes(), "model.onnx": real.weights.read_bytes()},
            [],
        )
        url = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


def cut_short(files):
    files.weights.write_bytes(files.weights.read_bytes()[:1000])


def zero_some_weights(files):
    """It still loads."""
    with files.weights.open("r+b") as file:
        file.seek(5_000_000)
        file.write(bytes(4096))


def empty_the_tokenizer(files):
    files.tokenizer.write_bytes(b"")


def spoil_a_copy(files):
    files.weights.unlink()
    files.weights.write_bytes(b"not a model")


def spoil_the_reference(files):
    (files.weights.parents[2] / "refs" / "main").write_bytes(b"\xff\0")


@pytest.mark.parametrize(
    "damage", [cut_short, zero_some_weights, empty_the_tokenizer, spoil_a_copy, spoil_the_reference]
)
@pytest.mark.quick_cases(1)
def test_a_damaged_model_is_fetched_again_and_only_once(hub, tmp_path, damage):
    def reason():
        return SkillRouter(tmp_path, MODEL).choose("my bill", {"billing": Card("billing")}).reason

    files = find_model(MODEL)
    damage(files)
    assert "lexical" not in reason()
    assert [path.read_bytes() for path in files.paths] == list(hub.files.values())
    hub.seen.clear()
    assert "lexical" not in reason()
    assert hub.seen == []


def test_a_download_says_nothing_of_who_asks(hub, monkeypatch):
    monkeypatch.setenv("AI_AGENT", "an-ide")
    find_model(MODEL)
    assert {part.strip().partition("/")[0] for _, sent in hub.seen for part in sent.split(";")} == {
        "unknown",
        "hf_hub",
        "python",
    }
    assert all(MODEL in path for path, _ in hub.seen)
