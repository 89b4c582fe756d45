import unicodedata

import pytest

from moot_agents.builtin.docs import handle, search_docs
from moot_core import Job

GUIDE = """\
---
title: Guide
---
# Guide

## Installing

````sh
# Prepare the cache
```
# Still code
````

Then restart the daemon.

Café setup
----------

Le résumé est enregistré.

## 配置

数据库连接池的大小可以调整。

## 設定

データベースのパスワードを変更します。

## Настройка

Пароли хранятся отдельно.

## 인증

토큰을 발급합니다.

## सहायता

किताबें यहाँ हैं।
"""


def found(reply):
    return [(hit["file"], hit["line"], hit["heading"]) for hit in reply.data["hits"]]


@pytest.mark.parametrize(
    ("question", "line", "heading"),
    [
        ("How do I install it?", 8, "Installing"),
        ("restarting the daemon", 8, "Installing"),
        ("résumé", 19, "Café setup"),
        ("RESUME", 19, "Café setup"),
        ("如何调整连接池大小？", 23, "配置"),
        ("パスワードを変更するには？", 27, "設定"),
        ("пароль", 31, "Настройка"),
        ("토큰 발급", 35, "인증"),
        ("किताब", 39, "सहायता"),
    ],
)
def test_finds_the_same_passage_however_the_file_was_saved(tmp_path, question, line, heading):
    decomposed = unicodedata.normalize("NFD", GUIDE)
    replies = []
    for text in (GUIDE, "\ufeff" + GUIDE, GUIDE.replace("\n", "\r\n"), decomposed):
        (tmp_path / "guide.md").write_bytes(text.encode())
        replies += [handle(Job(unicodedata.normalize(form, question), workspace=tmp_path)) for form in ("NFC", "NFD")]
    assert found(replies[0]) == [("guide.md", line, heading)]
    assert all(reply == replies[0] for reply in replies)


def test_a_passages_own_markdown_cannot_break_out_of_its_quote(tmp_path):
    (tmp_path / "guide.md").write_bytes(GUIDE.encode())
    assert "`guide.md:8` under `Guide > Installing`\n`````text\n````sh\n" in search_docs(tmp_path, "cache").text


def test_reads_restructuredtext_headings_and_plain_text(tmp_path):
    (tmp_path / "a.rst").write_text("======\nManual\n======\n\nProxies\n~~~~~~~\n\n# Not a title\n\nSet a tunnel.\n")
    (tmp_path / "notes.txt").write_text("\nBackups run nightly.\n")
    assert "`a.rst:8` under `Manual > Proxies`" in search_docs(tmp_path, "tunnels").text
    assert found(search_docs(tmp_path, "when do backups run?")) == [("notes.txt", 2, None)]


def test_quotes_the_matching_part_of_a_long_section(tmp_path):
    (tmp_path / "a.md").write_text("# Notes\n\n" + "Filler.\n\n" * 200 + "Quotas reset daily.\n\n" + "More.\n\n" * 200)
    [hit] = search_docs(tmp_path, "When do quotas reset?").data["hits"]
    assert (hit["line"], hit["heading"]) == (403, "Notes")
    assert hit["text"].startswith("Quotas reset daily.")
    assert hit["text"].count("\n") < 15


def test_the_manual_comes_before_the_changelog_unless_asked(tmp_path):
    (tmp_path / "CHANGELOG.md").write_text("# 1.0\n\nTimeouts changed: a timeout now applies to reads.\n")
    (tmp_path / "manual.md").write_text("# Options\n\nA timeout is in seconds.\n")
    assert found(search_docs(tmp_path, "timeout"))[0][0] == "manual.md"
    assert found(search_docs(tmp_path, "What changed about timeouts?"))[0][0] == "CHANGELOG.md"


def test_says_so_when_the_documents_do_not_cover_the_question(tmp_path):
    assert "no readable documents" in search_docs(tmp_path, "ingress").text
    (tmp_path / "a.md").write_text("# Configuration\n\nEdit the file.\n")
    reply = search_docs(tmp_path, "How do I configure a Kubernetes ingress?")
    assert reply.text.startswith("Nothing found.")
    assert "No match for `Kubernetes`, `ingress`." in reply.text
    assert found(reply) == []


def test_names_a_document_that_it_could_not_read(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"Backups\0")
    assert "Not searched (not text, too large or unreadable): `a.txt`." in search_docs(tmp_path, "backups").text


def test_masks_secrets(tmp_path):
    (tmp_path / "a.md").write_text("# Database\n\nConnect to postgres://app:hunter2@db/app\n")
    reply = search_docs(tmp_path, "database")
    assert found(reply) == [("a.md", 3, "Database")]
    assert "hunter2" not in reply.text + str(reply.data)


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("How do I log in from the command line?", "The CLI has a login."),
        ("logging into the CLI", "Login from the command-line."),
        ("login", "Log in first."),
        ("How do I set up?", "Setup is quick."),
        ("setup", "Set up a folder."),
        ("Is HTTP/2 there?", "It speaks HTTP/2."),
    ],
)
def test_finds_words_written_apart_or_together(tmp_path, question, text):
    (tmp_path / "a.md").write_text(f"# One\n\nSet a log line for each HTTP command.\n\n# Two\n\n{text}\n")
    assert found(search_docs(tmp_path, question)) == [("a.md", 7, "Two")]


def test_a_heading_is_found_though_the_other_words_are_not(tmp_path):
    (tmp_path / "a.md").write_text("# Login\n\nRun `tool auth`.\n")
    reply = search_docs(tmp_path, "How do I log in from my laptop's terminal?")
    assert found(reply) == [("a.md", 3, "Login")]
    assert "(only `log in`)" in reply.text


def test_a_title_in_front_matter_heads_its_page(tmp_path):
    (tmp_path / "a.md").write_text("---\ntitle: Pruning\n---\n\n## Description\n\nDrops old runs.\n")
    assert "`a.md:7` under `Pruning > Description`" in search_docs(tmp_path, "old runs").text


@pytest.mark.parametrize("question", ["What does this project do?", "Give me a brief overview", "What is Tidal?"])
def test_a_general_question_gets_the_readmes_opening(tmp_path, question):
    badge = "[![Build status of main](https://a.test/b.svg)](https://a.test/builds)"
    (tmp_path / "README.md").write_text(
        f"# Tidal\n\n{badge}\n\nPredicts the tides.\n\n## Install\n\nUse pip for Tidal.\n"
    )
    reply = search_docs(tmp_path, question)
    assert "how the README introduces the project" in reply.text
    assert [hit["text"] for hit in reply.data["hits"]] == ["Predicts the tides."]
    assert found(search_docs(tmp_path, "What installs Tidal?"))[0][2] == "Install"


def test_the_notes_in_a_changelog_folder_are_documents(tmp_path):
    (tmp_path / "changelog/0.14.0").mkdir(parents=True)
    (tmp_path / "changelog/0.14.0/issue-21").write_text("Data is now compressed.\n")
    hits = search_docs(tmp_path, "Which release compressed data?").data["hits"]
    assert [hit["file"] for hit in hits] == ["changelog/0.14.0/issue-21"]
