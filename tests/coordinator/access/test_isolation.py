"""What is one user's is not another's, on any server."""

import json

import pytest
from mcp.shared.exceptions import MCPError

from moot import File
from tests.coordinator.access.clients import CLIENTS, A2a, Api, Console, Mcp, OlderMcp, Refused, bearer, client

ABSENT = "r_aaaaaaaaaaaa"


async def refusal(doing, run_id):
    with pytest.raises(Refused) as refused:
        await doing
    return str(refused.value).replace(run_id, "RUN")


@pytest.mark.parametrize("kind", CLIENTS)
async def test_anothers_run_is_just_like_one_that_does_not_exist(company, ana, ben, kind):
    hers, his = company.client(ana, kind), company.client(ben, kind)
    run_id = await hers.start("ask about my salary")
    assert (await company.client(ana).outcome(run_id)).user == ana

    verbs = [his.read, his.cancel, lambda run_id: his.answer(run_id, "his"), *filter(None, [his.retry])]
    for verb in verbs:
        assert await refusal(verb(run_id), run_id) == await refusal(verb(ABSENT), ABSENT)
    assert run_id not in await his.listing()

    assert run_id in await hers.listing() and "Which order?" in await hers.read(run_id)
    await hers.answer(run_id, "hers")
    assert (await company.client(ana).outcome(run_id)).answer == "did hers"


@pytest.mark.parametrize("kind", CLIENTS)
async def test_the_same_thread_id_is_another_thread_for_another_user(company, ana, ben, kind):
    await company.client(ana).run("my salary", thread="ours")
    assert "my salary" in (await company.client(ana).run("again", "recall", "ours")).answer
    assert (await company.client(ana).run("ask", thread="ours")).status == "input_required"

    his = company.client(ben)
    first = await his.outcome(await company.client(ben, kind).start("hello", thread="ours"))
    assert (first.status, first.data["turn"]) == ("completed", 1)
    recalled = (await his.run("again", "recall", "ours")).answer
    assert "hello" in recalled and "salary" not in recalled


@pytest.mark.slow
async def test_the_same_thread_id_has_none_of_another_users_attachments(moot):
    tokens = {"ana": "secret-of-ana", "ben": "secret-of-ben"}
    moot.write("moot.yaml", json.dumps({"agents": {"code": {"builtin": "code"}}, "auth": {"tokens": tokens}}))
    url = moot.serve("up").url
    hers, his = (Api(url, token) for token in tokens.values())
    await hers.run("Where is pay?", "code", "ours", [File.of("salary.py", b"def pay():\n    return 9\n")])
    assert "salary.py:1" in (await hers.run("Where is pay?", "code", "ours")).answer
    for _ in ("new to him", "with a past of his own"):
        run = await his.run("Where is pay?", "code", "ours")
        assert run.status == "completed" and "salary" not in run.answer


async def test_a_cached_reply_serves_only_the_user_who_got_it(company, ana, ben):
    first, again, other = [(await company.client(user).run("rates", "cached")).data for user in (ana, ana, ben)]
    assert first == again and (first["user"], other["user"]) == (ana, ben)


async def test_a_runs_files_texts_and_streams_are_its_users(company, ana, ben):
    run = await company.client(ana).run("my salary")
    page = f"/console/runs/{run.run_id}"
    key = (await company.client(ana, Console).read(run.run_id)).partition(f"{page[1:]}/files/")[2].partition('"')[0]
    for user, status in ((ana, 200), (ben, 404), ("", 404)):
        async with company.client(user, Console).browser() as browser:
            for path in (f"{page}/files/{key}", f"{page}/text", f"{page}/events"):
                assert (await browser.get(path)).status_code == status, path
        async with client(company.url, company.client(user).token) as http:
            assert (await http.post("/api/watch", json={"run_id": run.run_id})).status_code == status
            assert (await http.get(f"/v1/tasks/{run.run_id}")).status_code == status  # A2A 0.3, REST.

    for kind in (Mcp, OlderMcp):
        uri = f"moot://runs/{run.run_id}/files/0"
        async with company.client(ana, kind).session() as hers, company.client(ben, kind).session() as his:
            assert (await hers.read_resource(uri)).contents[0].blob == run.files[0].base64
            with pytest.raises(MCPError, match="No file has that URI"):
                await his.read_resource(uri)


async def test_the_inbox_and_the_metrics_show_nothing_of_anothers(company, ana, ben):
    run = await company.client(ana).run("ask about my salary")
    assert run.run_id in await company.client(ana, Console).visit("/console/inbox")
    assert "Nothing is waiting for you" in await company.client(ben, Console).visit("/console/inbox")
    async with client(company.url) as http:
        assert (await http.get("/metrics")).status_code == 401
        metrics = (await http.get("/metrics", headers=bearer(company.client(ben).token))).text
    assert "moot_runs_unfinished" in metrics and ana not in metrics and run.run_id not in metrics


async def test_a2a_message_ids_counts_subscriptions_and_webhooks_are_each_users_own(company, ana, ben):
    hers, his = company.client(ana, A2a), company.client(ben, A2a)
    task = (await hers.send("ask", messageId="m-1"))["id"]
    await hers.call("CreateTaskPushNotificationConfig", taskId=task, id="hook", url=f"{company.url}/healthz")
    assert (await his.call("ListTasks")).get("totalSize", 0) == 0
    for method, params in {
        "SubscribeToTask": {"id": task},
        "CancelTask": {"id": "message:m-1"},
        "CreateTaskPushNotificationConfig": {"taskId": task, "url": f"{company.url}/healthz"},
        "GetTaskPushNotificationConfig": {"taskId": task, "id": "hook"},
        "ListTaskPushNotificationConfigs": {"taskId": task},
        "DeleteTaskPushNotificationConfig": {"taskId": task, "id": "hook"},
    }.items():
        with pytest.raises(Refused, match="No run has the id"):
            await his.call(method, **params)
    assert (await his.send("ask", messageId="m-1"))["id"] != task
    assert len((await hers.call("ListTaskPushNotificationConfigs", taskId=task))["configs"]) == 1
    await hers.call("DeleteTaskPushNotificationConfig", taskId=task, id="hook")


@pytest.mark.slow
async def test_a_namesake_in_another_team_gets_their_own_reply_from_a_shared_agent(company, ana, moot, desk_url):
    moot.write("moot.yaml", json.dumps({"agents": {"desk": desk_url}, "auth": {"tokens": {ana: "other"}}}))
    for caller, text in ((company.client(ana, A2a), "my salary"), (A2a(moot.serve("up").url, "other"), "hello")):
        task = await caller.send(text, messageId="m-1", metadata={"to": "desk"})
        assert task["artifacts"][0]["parts"][0]["text"] == f"did {text}"


async def test_an_mcp_session_serves_only_the_user_who_opened_it(company, ana, ben):
    run = await company.client(ana).run("my salary")
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}
    async with client(company.url, company.client(ana).token) as http:

        async def post(method, params, **headers):
            body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            return await http.post(
                "/mcp", json=body, headers={"Accept": "application/json, text/event-stream", **headers}
            )

        session = {"Mcp-Session-Id": (await post("initialize", hello)).headers.get("mcp-session-id", "")}
        for user in (ben, "", ana):
            listed = await post("tools/call", {"name": "list_runs"}, **session, **bearer(company.client(user).token))
            assert (run.run_id in listed.text) == (user == ana)


async def test_the_agent_is_told_the_tokens_user_whatever_the_message_claims(company, ana, ben):
    for user, told in ((ana, ana), ("", None)):
        task = await company.client(user, A2a).send("hi", metadata={"user": ben, "moot": {"user": ben}})
        assert task["artifacts"][0]["parts"][1]["data"]["user"] == told


async def test_the_operator_sees_every_run_and_only_the_operator_prunes(company, ana, ben):
    run = await company.client(ana).run("my salary")
    assert company.moot.json("show", run.run_id, env=company.env)["user"] == ana
    async with client(company.url, company.client(ben).token) as http:
        refused = await http.post("/api/prune", json={"before": 2**40})
    assert refused.status_code == 403 and "on the server itself" in refused.text


@pytest.mark.parametrize("token", [None, "secret-of-", "SECRET-OF-FAY", "a.b.c"])
async def test_no_server_answers_without_a_users_token(company, token):
    async with client(company.url, token) as http:
        for path in ("/", "/mcp", "/api/runs", "/message:send"):
            response = await http.post(path, json={})
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
        assert (await http.get("/console/runs")).status_code == 401
        card = (await http.get("/.well-known/agent-card.json")).json()
        assert (await http.get("/.well-known/oauth-protected-resource")).status_code == 404
    assert card["securitySchemes"]["token"]["httpAuthSecurityScheme"] == {"scheme": "Bearer"}
    assert [list(each["schemes"]) for each in card["securityRequirements"]] == [["token"]]
