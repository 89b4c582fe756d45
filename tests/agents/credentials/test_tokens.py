"""Tokens from files and commands, as a remote agent gets them."""

import asyncio
import base64
import json
import re
import time
from datetime import UTC, datetime
from urllib.parse import parse_qs

import pytest

from moot import Team, TeamError
from moot_agents.token_formats import parse_token
from tests.protocol.client.calling import call, outcome
from tests.support.fake import CLOSE, STALL, Http, status
from tests.support.programs import ROOT

EXPIRY = 1_900_000_000
IN_UTC = datetime.fromtimestamp(EXPIRY, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
LOCAL = datetime.fromtimestamp(EXPIRY, UTC).astimezone().strftime("%Y-%m-%d %H:%M:%S.000000")
# Prints token-1, then token-2, and so on.
COUNTING = ["sh", "-c", "echo >> runs; echo token-$(($(wc -l < runs)))"]


def jwt(expires):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": expires}).encode()).decode().rstrip("=")
    return f"eyJhbGciOiJSUzI1NiJ9.{claims}.c2lnbmVk"


def guarded(agent, token):
    agent.wants = token
    agent.intercept = lambda request: request.headers["Authorization"] != f"Bearer {agent.wants}" and Http(401)
    return agent


def team_in(folder, agent, token):
    (folder / "moot.yaml").write_text(json.dumps({"agents": {"remote": {"url": agent.url, "token": token}}}))
    return Team.load(folder / "moot.yaml")


@pytest.mark.parametrize(
    ("printed", "token", "expires"),
    [
        ("ya29.a0-b_c\n", "ya29.a0-b_c", None),
        ("\ufeffBearer abc\r\n\r\n", "abc", None),
        (jwt(EXPIRY), jwt(EXPIRY), EXPIRY),
        (jwt("soon"), jwt("soon"), None),
        (f'"{jwt(EXPIRY)}"\n', jwt(EXPIRY), EXPIRY),
        ({"accessToken": "abc", "expiresOn": "2001-01-01 00:00:00.000000", "expires_on": EXPIRY}, "abc", EXPIRY),
        ({"accessToken": "abc", "expiresOn": LOCAL, "tokenType": "Bearer"}, "abc", EXPIRY),
        ({"kind": "ExecCredential", "status": {"token": "abc", "expirationTimestamp": IN_UTC}}, "abc", EXPIRY),
        ({"credential": {"access_token": "abc", "token_expiry": IN_UTC}}, "abc", EXPIRY),
        ({"token": "abc", "expires_at": None}, "abc", None),
    ],
)
def test_what_the_usual_programs_print_is_understood(printed, token, expires):
    text = printed if isinstance(printed, str) else json.dumps(printed, indent=2)
    assert parse_token(text) == (token, expires)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_file_beside_the_team_file_is_read_however_it_was_saved(fake, tmp_path, encoding):
    (tmp_path / "t").write_bytes("first\r\n".encode(encoding))
    async with team_in(tmp_path, guarded(fake(), "first"), {"file": "t"}) as team:
        assert outcome(await team.ask("ping", to="remote")) == "pong"


async def test_a_file_that_kubernetes_swaps_is_read_again_when_its_token_is_refused(fake, tmp_path):
    def project(token):
        (tmp_path / f"..{token}").mkdir()
        (tmp_path / f"..{token}" / "token").write_text(token)
        (tmp_path / "..data_tmp").symlink_to(f"..{token}")
        (tmp_path / "..data_tmp").replace(tmp_path / "..data")
        agent.wants = token

    agent = guarded(fake(), None)
    project("first")
    (tmp_path / "token").symlink_to("..data/token")
    async with team_in(tmp_path, agent, {"file": "token"}) as team:
        assert outcome(await team.ask("ping", to="remote")) == "pong"
        project("second")
        assert outcome(await team.ask("ping", to="remote")) == "pong"
    assert len(agent.tasks) == 2


async def test_a_token_that_has_expired_is_read_again_without_a_refusal(fake, tmp_path):
    agent, fresh = fake(), jwt(time.time() + 3600)
    (tmp_path / "t").write_text(jwt(time.time() - 1))
    async with team_in(tmp_path, agent, {"file": "t"}) as team:
        await team.ask("ping", to="remote")
        (tmp_path / "t").write_text(fresh)
        await team.ask("ping", to="remote")
    assert agent.messages[-1].headers["Authorization"] == f"Bearer {fresh}"


async def test_many_calls_share_one_run_of_the_command_and_one_more_when_refused(fake, tmp_path):
    agent = fake()
    async with team_in(tmp_path, agent, {"command": COUNTING}) as team:
        for number in (1, 2):
            guarded(agent, f"token-{number}")
            runs = await asyncio.gather(*(team.ask("ping", to="remote") for _ in range(8)))
            assert [outcome(run) for run in runs] == ["pong"] * 8
    assert ((tmp_path / "runs").read_text(), len(agent.tasks)) == ("\n\n", 16)


@pytest.mark.parametrize(("code", "tries"), [(401, 2), (403, 1), (500, 1)])
async def test_only_a_401_gets_one_more_try(fake, tmp_path, code, tries):
    agent = fake(intercept=lambda request: request.operation == "stream" and Http(code))
    async with team_in(tmp_path, agent, {"command": COUNTING}) as team:
        assert (await team.ask("ping", to="remote")).status == "failed"
    assert [request.operation for request in agent.requests].count("stream") == tries


@pytest.mark.parametrize("operation", ["get", "cancel"])
async def test_a_task_outlasts_its_token(fake, tmp_path, operation):
    def expired(request):
        return request.operation == operation and request.headers["Authorization"] == "Bearer token-1" and Http(401)

    steps = (CLOSE, "pong") if operation == "get" else (STALL,)
    agent = fake(status("working", "Busy"), *steps, intercept=expired)
    async with team_in(tmp_path, agent, {"command": COUNTING}) as team:
        async for event in team.stream("ping", to="remote"):
            if event.type == "progress" and operation == "cancel":
                await team.cancel(event.run_id)
    sent = [request.headers["Authorization"] for request in agent.requests if request.operation == operation]
    assert (sent[:2], len(agent.messages)) == (["Bearer token-1", "Bearer token-2"], 1)


@pytest.mark.parametrize(
    ("token", "said"),
    [
        ({"file": "absent"}, "absent cannot be read: No such file"),
        ({"file": "."}, "it is not a plain file"),
        ({"command": ["no-such-program"]}, "Cannot run no-such-program"),
        ({"command": ["cat"]}, "command cat printed no token"),
        ({"command": ["echo", "hush-hush", "$HOME"]}, "printed several words"),
        ({"command": ["echo", '{"other": "hush-hush"}']}, "JSON with no accessToken"),
        ({"command": ["yes", "hush-hush"]}, "printed over 100,000 bytes"),
        ({"command": ["sleep", "60"], "timeout": 0.1}, "did not end in 0.1 s"),
        ({"command": ["sh", "-xc", "echo hush-hush; echo Run az login >&2; exit 3"]}, "Run az login"),
    ],
)
async def test_a_source_that_gives_no_token_is_named_and_nothing_is_sent(fake, token, said):
    agent = fake()
    run = await call(agent, token=token)
    assert (outcome(run), agent.requests) == ("unauthorized", [])
    assert said in run.error.message
    assert "hush" not in run.error.message


async def test_a_commands_words_stay_as_typed_and_it_has_the_env_file(fake, tmp_path):
    agent = guarded(fake(), "007-1.50-set")
    (tmp_path / ".env").write_text("FROM_FILE=set\n")
    (tmp_path / "token.sh").write_text('#!/bin/sh\necho "$1-$2-$FROM_FILE"\n')
    (tmp_path / "token.sh").chmod(0o700)
    entry = f"{{url: '{agent.url}', token: {{command: [./token.sh, 007, 1.50], timeout: 20}}}}"
    (tmp_path / "moot.yaml").write_text(f"agents:\n  remote: {entry}\n")
    async with Team.load(tmp_path / "moot.yaml") as team:
        assert outcome(await team.ask("ping", to="remote")) == "pong"


async def test_oauth_asks_for_the_audience_and_resource(fake):
    issuer = fake(intercept=lambda _: Http(200, {"access_token": "issued"}))
    wanted = {"audience": "billing", "resource": "https://billing.example/a?b"}
    oauth = {"token_url": issuer.url, "client_id": "me", "client_secret": "secret", **wanted}
    assert outcome(await call(guarded(fake(), "issued"), oauth=oauth)) == "pong"
    form = {key: value for key, [value] in parse_qs(issuer.requests[0].body.decode()).items()}
    assert form == {"grant_type": "client_credentials", **wanted}


@pytest.mark.parametrize(
    ("agent", "said"),
    [
        ({"url": "http://a", "token": {}}, "give one of `file: PATH` and `command"),
        ({"url": "http://a", "token": {"command": "az login"}}, "a command is a list"),
        ({"url": "http://a", "token": {"fiel": "t"}}, "Did you mean 'file'"),
        ({"url": "http://a", "token": {"file": "~my-token"}}, "no home folder ~my-token"),
        ({"url": "http://a", "token": ["az"]}, "a token is text"),
        ({"model": {"name": "m", "token": "t"}}, "unless the model has a `provider`"),
        ({"model": {"url": "http://a", "name": "m", "key": "k", "token": "t"}}, "leave `key` out"),
        ({"model": "a:b", "tools": [{"mcp": ["server"], "token": "t"}]}, "`token` is for a URL"),
    ],
)
def test_a_mistake_is_explained(agent, said):
    with pytest.raises(TeamError, match=said):
        Team({"a": agent})


def test_the_manuals_examples_load(tmp_path, monkeypatch):
    monkeypatch.setenv("CRM_SECRET", "secret")
    for example in re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/credentials.md").read_text(), re.DOTALL):
        (tmp_path / "moot.yaml").write_text(example)
        assert isinstance(Team.load(tmp_path / "moot.yaml"), Team)


@pytest.mark.slow
def test_a_folder_that_is_not_trusted_runs_no_token_command(fake, moot, tmp_path):
    model = {"url": fake().url, "name": "m", "token": {"command": COUNTING}}
    (tmp_path / ".env").write_text(f"MOOT_MODEL='{json.dumps(model)}'\n")
    moot.run("ask", "--to", "analyst", "1 + 1", env={"MOOT_TRUSTED": ""})
    team_in(tmp_path, fake(), {"command": COUNTING})
    assert "moot trust" in moot.run("check", env={"MOOT_TRUSTED": ""}, code=2).stderr
    assert not (tmp_path / "runs").exists()
