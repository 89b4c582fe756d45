"""Embedding models that the user names."""

import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from moot import Team
from moot_coordinator.routing.skills.router import DEFAULT_MODEL
from moot_core.embedding.encoder import Encoder
from moot_core.embedding.model_files import ModelFiles, find_model

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

AGENTS = {
    "billing": "Answers questions about invoices, payments and refunds.",
    "technical": "Fixes crashes, login trouble and slow pages.",
    "shipping": "Tracks parcels and changes delivery addresses.",
}
# Model-labelled.
REQUESTS = {
    "Ich möchte mein Geld zurück": "billing",
    "Wo ist mein Paket?": "shipping",
    "La aplicación se cierra al iniciar sesión": "technical",
    "Me cobraron dos veces en la factura": "billing",
    "Je voudrais changer l'adresse de livraison": "shipping",
    "我的包裹到哪里了？": "shipping",
    "Не могу войти в аккаунт, страница зависает": "technical",
    "請求書の支払いについて教えてください": "billing",
}


async def test_a_multilingual_model_routes_other_languages_to_english_cards():
    agents = {name: {"python": lambda job: "ok", "description": about} for name, about in AGENTS.items()}
    async with Team(agents, embedding="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2") as team:
        chosen = {text: (await team.ask(text)).routing[0].agents for text in REQUESTS}
    assert chosen == {text: [agent] for text, agent in REQUESTS.items()}


def test_bert_weights_give_the_vectors_of_the_same_model_s_onnx_export():
    exported = find_model(DEFAULT_MODEL)
    _, weights = (
        hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", name) for name in ("config.json", "model.safetensors")
    )
    encoders = Encoder(exported), Encoder(ModelFiles(exported.tokenizer, Path(weights)))
    onnx, bert = (np.array([encoder.encode(text).vector for text in AGENTS.values()]) for encoder in encoders)
    assert (onnx * bert).sum(axis=1).min() > 0.98  # The export is rounded to 8 bits.


def test_without_onnxruntime_only_safetensors_are_chosen(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).touch()
    with pytest.raises(FileNotFoundError, match="needs onnxruntime, which is not installed"):
        find_model(str(tmp_path))
    (tmp_path / "model.safetensors").touch()
    assert find_model(str(tmp_path)).weights.name == "model.safetensors"
