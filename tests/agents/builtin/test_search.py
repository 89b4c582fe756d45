"""What the code and docs agents share: meaning, its cache, syntax trees and files' roles."""

import sqlite3
from contextlib import closing

import pytest

from moot import Team
from moot_agents.builtin.code import search_code
from moot_agents.builtin.docs import search_docs
from moot_agents.builtin.roles import role_of
from moot_agents.builtin.search import vector_cache
from moot_agents.tools.catalog import NoOptions, make_tool
from moot_agents.workspace.attached import as_workspace
from moot_core import File
from moot_core.embedding import DEFAULT_MODEL, EmbeddingChoice
from moot_core.embedding.encoder import Encoder
from moot_core.embedding.model_files import find_model

SHOP = {
    "shipping.md": "# Shipping\n\nParcels are shipped by courier and arrive within three business days.\n",
    "returns.md": "# Refunds\n\nYou get your money back if you are unhappy.\n",
    "billing.py": "def charge_credit_card(customer, amount):\n    return bank.debit(customer.card, amount)\n",
    "images.py": "def resize_thumbnail(picture):\n    return picture.scale(64)\n",
}
DELIVERY = "How long does delivery take?"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def files(reply):
    return [hit["file"] for hit in reply.data["hits"]]


@pytest.fixture
def shop(tmp_path):
    return write(tmp_path / "shop", SHOP)


@pytest.fixture
def embedding(tmp_path):
    try:
        find_model(DEFAULT_MODEL)
    except Exception as error:
        pytest.skip(f"the embedding model is not to be had: {error}")
    return EmbeddingChoice(DEFAULT_MODEL, tmp_path / "cache")


@pytest.fixture
def embedded(monkeypatch):
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    return texts


def test_meaning_finds_what_shares_no_word_and_says_so(shop, embedding):
    assert files(search_docs(shop, DELIVERY)) == []
    reply = search_docs(shop, DELIVERY, embedding)
    assert files(reply) == ["shipping.md"]
    assert "with none of the words" in reply.text


@pytest.mark.parametrize("search", [search_code, search_docs])
@pytest.mark.parametrize("question", ["Where is the Kafka consumer?", "How do I rotate TLS certificates?", "\ud800 zz"])
def test_the_nearest_thing_is_not_passed_off_as_an_answer(shop, embedding, search, question):
    reply = search(shop, question, embedding)
    assert reply.text.startswith("Nothing found.")
    assert reply.data == {"hits": [], "relevance": 0}


async def test_the_tools_use_meaning(shop, embedding):
    assert files(await make_tool("search_docs", NoOptions(), shop, embedding)(DELIVERY)) == ["shipping.md"]
    assert files(await make_tool("search_code", NoOptions(), shop, embedding)("take a card payment")) == ["billing.py"]


@pytest.mark.slow
@pytest.mark.parametrize(("model", "found"), [(None, True), ("none", False), ("./missing", False)])
async def test_an_agent_uses_its_teams_model(shop, embedding, model, found):
    async with Team(workspace=shop, embedding=model) as team:
        assert ("`shipping.md:3`" in (await team.ask(DELIVERY, to="docs")).answer) == found
        assert "`returns.md:3`" in (await team.ask("refunds", to="docs")).answer


def test_only_what_has_changed_is_embedded_again(shop, embedding, embedded):
    first = search_docs(shop, DELIVERY, embedding)
    embedded.clear()
    assert search_docs(shop, DELIVERY, embedding) == first
    assert embedded == []
    write(shop, {"shipping.md": "# Cats\n\nThey purr.\n"})
    assert files(search_docs(shop, DELIVERY, embedding)) == []
    assert len(embedded) == 1


def test_the_cache_is_private_and_bounded(shop, embedding, monkeypatch):
    monkeypatch.setattr(vector_cache, "MAX_VECTORS", 2)
    assert files(search_docs(shop, DELIVERY, embedding)) == ["shipping.md"]
    (path,) = embedding.cache.iterdir()
    assert not (path.stat().st_mode | embedding.cache.stat().st_mode) & 0o077
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT count(*) FROM vectors").fetchone() == (2,)


def test_a_damaged_or_unusable_cache_changes_no_answer(shop, embedding, embedded):
    first = search_docs(shop, DELIVERY, embedding)
    (embedding.cache / "vectors.sqlite").write_bytes(b"damaged" * 1000)
    assert search_docs(shop, DELIVERY, embedding) == first
    embedded.clear()
    assert search_docs(shop, DELIVERY, embedding) == first
    assert embedded == []
    assert search_docs(shop, DELIVERY, EmbeddingChoice(DEFAULT_MODEL, shop / "billing.py")) == first


def test_attachments_are_read_whatever_their_names_and_not_kept(embedding):
    with as_workspace([File.of("terms.log", SHOP["shipping.md"].encode())]) as folder:
        assert files(search_docs(folder, DELIVERY, embedding)) == ["terms.log"]
    assert not embedding.cache.exists()


def test_the_wording_decides_whether_code_or_docs_are_more_relevant(tmp_path):
    write(tmp_path, {"a.py": "def export_orders(): ...\n", "a.md": "# Export orders\n\nPress the button.\n"})

    def lead_of_code(question):
        return search_code(tmp_path, question).data["relevance"] - search_docs(tmp_path, question).data["relevance"]

    assert lead_of_code("Where are orders exported?") > 0 > lead_of_code("How do I export orders?")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", 'from b import (\n  pay as p)\ndef go():\n  pay(1)\n  """\n  def pay():\n  """\n  x = 1  # pay(2)\n'),
        ("a.ts", "import {\n  pay } from 'b'\nconst go = () => {\n  b.pay(1)\n  log(`\nfunction pay() {}`)\n}\n"),
        ("a.go", 'package a\n\nfunc go2() {\n\tb.pay(1)\n\tlog("pay(2)")\n}\n'),
        ("a.rs", 'use b::{\n  pay};\nfn go() {\n  b::pay(1);\n  log("pay(2)");\n}\n'),
        ("A.java", 'import static b.B.pay;\nclass A {\n  void go() {\n    b.pay(1);\n    log("pay(2)");\n  }\n}\n'),
        ("a.rb", '# pay(2)\n\ndef go\n  b.pay(1)\n  log("pay(2)")\nend\n'),
        ("a.php", '<?php\n\nfunction go() {\n  pay(1);\n  log("pay(2)");\n}\n'),
        ("a.cs", 'class A {\n\n  void go() {\n    b.pay(1);\n    log("pay(2)");\n  }\n}\n'),
    ],
)
def test_strings_comments_and_imports_neither_use_nor_define(tmp_path, name, source):
    hits = search_code(write(tmp_path, {name: source}), "who calls pay?").data["hits"]
    assert [(hit["line"], hit["kind"]) for hit in hits] == [(4, "call")]
    assert "go" in hits[0]["symbol"]


def test_tests_vendored_and_generated_files_come_last(tmp_path):
    code = "func RetryUpload() {}\n"
    others = {"a_test.go": code, "vendor/a.go": code, "a.go": f"// Code generated by x. DO NOT EDIT.\n{code}"}
    write(tmp_path, others | {"z.go": "func send() {\n\t// retry the upload\n}\n"})
    assert files(search_code(tmp_path, "Where do we retry an upload?"))[0] == "z.go"


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("src/main/java/com/example/App.java", "source"),
        ("src/contest/latest.py", "source"),
        ("src/test/java/AppTest.java", "test"),
        ("web/app.spec.ts", "test"),
        ("third_party/zlib/inflate.c", "vendored"),
        ("fs/sd_windows_test_helpers.go", "test"),
        ("internal/testutil/server.go", "test"),
        ("web/test-utils.ts", "test"),
        ("src/DbTestHelper.java", "test"),
        ("src/latest_helpers.go", "source"),
        ("app/static/js/libs/backbone.js", "vendored"),
        ("libs/auth/login.ts", "source"),
        ("api/user_pb2.py", "generated"),
        ("examples/hello.rs", "example"),
    ],
)
def test_a_files_role(path, role):
    assert role_of(path) == role


def test_one_word_in_a_name_is_no_answer_when_the_meaning_is_another(tmp_path, embedding):
    write(tmp_path, {"a.py": "def get_grace_start(period):\n    return period.end\n"})
    assert files(search_code(tmp_path, "Where is the Kafka consumer started?", embedding)) == []
