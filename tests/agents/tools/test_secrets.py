"""Credential files are refused and other secrets are masked, by every tool."""

import json
import subprocess

import duckdb
import pytest

from moot_core import AgentError

# In pieces, so that no scanner takes this file for a leak.
SECRET = "tr0ub4" + "dor3xQ"
WORD = "sword" + "fish"
KEY = (
    "-----BEGIN "
    + f"PRIVATE KEY-----\n{'MIIEvQIBADANBgkqhkiG9w0B' * 2}{SECRET}\n{SECRET}==\n-----END PRIVATE KEY-----\n"
)
CREDENTIALS = {
    **dict.fromkeys(["id_rsa", ".ssh/work", "certs/server.key", "TLS.PEM", "id_ed25519.bak"], KEY),
    ".aws/credentials": f"[default]\naws_secret_access_key = {SECRET}\n",
    ".netrc": f"machine db.test login ada password {SECRET}\n",
    ".pgpass": f"db.test:5432:shop:ada:{SECRET}\n",
    "prod.env": f"DB_PASSWORD={SECRET}\n",
    "infra/prod.tfvars": f'db_password = "{SECRET}"\n',
    "terraform.tfstate": f'{{"password": "{SECRET}"}}',
    ".git-credentials": f"https://ada:{SECRET}@git.test\n",
    ".kube/config": f"users:\n- user:\n    token: {SECRET}\n",
    ".docker/config.json": f'{{"auths": {{"db.test": {{"auth": "{SECRET}"}}}}}}',
    ".npmrc": f"//npm.test/:_authToken={SECRET}\n",
    ".pypirc": f"[pypi]\npassword = {SECRET}\n",
    "credentials.json": f'{{"client_secret": "{SECRET}"}}',
    "config/secrets.yml": f"password: {SECRET}\n",
}
MIXED = {
    "app.py": f'connect(user="ada", password="{WORD}")\nKEY = """{KEY}"""\nos.getenv("API_KEY", "{SECRET}")\n',
    "app.yaml": f"password: {WORD}\nenv:\n- name: DB_PASSWORD\n  value: {WORD}\nsecret: |\n  {WORD}\nport: 1\n",
    "k8s.yaml": f"kind: Secret\ndata:\n  dsn: {SECRET}\n",
    "app.ini": f"[db]\npassword = {WORD} and more\nurl = postgres://ada:{WORD}@db/shop\n",
    "app.json": f'{{"db": {{"password": "{WORD}", "apiKey": "{SECRET}"}}, "dsn": "Server=db;Password={WORD};"}}',
    "app.xml": f'<password>{WORD}</password>\n<add key="DbPassword" value="{WORD}"/>\n',
    "app.php": f"define('DB_PASSWORD', '{WORD}');\n",
    "redis.conf": f"requirepass {WORD}\n",
    "Dockerfile": f"ENV DB_PASSWORD {WORD}\nRUN curl -u ada:{WORD} db.test && tool --password={WORD}\n",
    "run.sh": f'export PGPASSWORD={WORD}\nTOKEN="${{TOKEN:-{SECRET}}}"\n',
    "init.sql": f"CREATE USER ada WITH PASSWORD '{WORD}';\n",
    "users.csv": f'Users\n\nname,password,age\n"Lovelace, Ada",{WORD},36\nBob,"{SECRET},x",40\n',
    "mac.csv": f"name,password\rAda,{WORD}\r",
    "notes.md": f"The password is {SECRET}.\n\nPassword: {WORD}\n\n| user | password |\n|---|---|\n| ada | {WORD} |\n",
}
ORDINARY = {
    "auth.py": 'TOKEN_URL = "https://a.test/v2"\ntoken_type = "Bearer"\nACCESS_TOKEN = "access_token"\n'
    'password = input("Password: ") or ask("Again: ")\nPASSWORD_MIN_LENGTH=12\nsecret = secret2\n'
    'if token == "(" or sort_key == "name":\n    login(user, password=password1)\n'
    'url = f"postgres://{user}:{password}@db"\nerrors = {"password": "Enter your password"}\nmax_tokens = 100000\n',
    "credentials/secrets.py": 'HEADER = "-----BEGIN PRIVATE KEY-----"\nelse_ = 1\n',
    "form.ts": 'interface A { password: string }\nconst type = hidden ? "password" : "text";\n',
    "ci.yml": "password: ${{ secrets.DB }}\nsecretName: db-2\nid-token: write\nuse_password: true\nkey: v1-deps\n",
    "words.csv": "token,pass,tokens,has_password\nthe,fail,120000,yes\nETH,pass,5,no\n",
    "guide.md": "The password is stored hashed. Password: at least 8 characters.\n",
    "id_rsa.pub": "ssh-rsa AAAAB3NzaC1yc2E ada\n",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def leaks(reply):
    return [secret for secret in (SECRET, WORD) if secret in reply.text + json.dumps(reply.data)]


@pytest.mark.parametrize("name", CREDENTIALS)
async def test_a_credential_file_is_refused_but_scanned(tool, workspace, name):
    write(workspace, {name: CREDENTIALS[name]})
    (workspace / "alias.json").symlink_to(name)
    for path in (name, "alias.json"):
        calls = [tool("read_file")(path), tool("write_file")(path, ""), tool("run_command", allow="cat")(f"cat {path}")]
        for refused in calls:
            with pytest.raises(AgentError, match="off limits"):
                await refused
    assert (await tool("list_files")()).text.startswith("No files")
    assert (await tool("search_code")("password secret token key auth")).data["hits"] == []
    assert not leaks(await tool("run_command", allow="grep")("grep -rh . ."))
    scan = await tool("scan_security")()
    assert [(finding["path"], finding["snippet"]) for finding in scan.data["findings"]] == [(name, "")]
    assert not leaks(scan)


async def test_a_key_is_known_by_its_text_and_sql_is_refused_too(tool, workspace):
    write(workspace, CREDENTIALS | {"deploy": KEY})
    with pytest.raises(AgentError, match="off limits"):
        await tool("read_file")("deploy")
    with pytest.raises(AgentError, match="off limits"):
        await tool("run_command", allow="tail")("tail -n 2 deploy")
    with pytest.raises(AgentError, match="off limits"):
        await tool("query_data")("FROM 'credentials.json'")


@pytest.mark.parametrize("name", MIXED)
async def test_a_secret_in_another_file_is_masked_and_outlasts_an_edit(tool, workspace, name):
    write(workspace, {name: MIXED[name]})
    read = await tool("read_file")(name)
    assert not leaks(read)
    assert read.text.count("\n") == MIXED[name].count("\n")
    assert not leaks(await tool("search_code")("password secret key requirepass dsn"))
    assert not leaks(await tool("search_docs")("password"))
    assert not leaks(await tool("run_command", allow="cat")(f"cat {name}"))
    [copy] = (await tool("write_file")(name, f"{read.text}\nadded\n")).files
    assert (workspace / name).read_bytes().decode() == f"{MIXED[name]}\nadded\n"
    assert copy.read().decode() == f"{read.text}\nadded\n"


@pytest.mark.parametrize("name", ORDINARY)
async def test_ordinary_code_and_data_are_read_as_they_are(tool, workspace, name):
    write(workspace, ORDINARY)
    assert (await tool("read_file")(name)).text == ORDINARY[name]
    assert (await tool("run_command", allow="cat")(f"cat {name}")).text.endswith(ORDINARY[name].rstrip())


async def test_secrets_that_look_alike_keep_their_places_or_nothing_is_saved(tool, workspace):
    old = f"a:\n  password: {SECRET}\nb:\n  password: {WORD}\n"
    write(workspace, {"db.yaml": old})
    for unclear in ("a:\n  pass_word: ****\n", "c:\n  password: ****\n", "a:\n  password: '****'\n"):
        with pytest.raises(AgentError, match="Nothing was saved"):
            await tool("write_file")("db.yaml", unclear)
        assert (workspace / "db.yaml").read_text() == old
    await tool("write_file")("db.yaml", "b:\n  port: 1\n  password: ****\n")
    assert (workspace / "db.yaml").read_text() == f"b:\n  port: 1\n  password: {WORD}\n"


async def test_an_edit_cannot_lay_a_secret_bare(tool, workspace):
    write(workspace, {"pod.yaml": f"- name: DB_PASSWORD\n  value: {WORD}\n"})
    with pytest.raises(AgentError, match="Nothing was saved"):
        await tool("write_file")("pod.yaml", "- name: COLOUR\n  value: ****\n")


async def test_a_mask_is_not_written_over_a_file_too_large_to_read(tool, workspace):
    write(workspace, {"big.yaml": f"password: {WORD}\n" + "#\n" * 600_000})
    with pytest.raises(AgentError, match="might replace a secret"):
        await tool("write_file")("big.yaml", "password: ****\n")


async def test_a_diff_a_search_and_the_environment_are_masked(tool, workspace):
    write(workspace, CREDENTIALS | {name: MIXED[name] for name in ("app.py", "app.ini")} | {"plain.txt": "kept"})
    subprocess.run("git init -q && git add -f .", shell=True, cwd=workspace, check=True)
    for name in CREDENTIALS:
        (workspace / name).unlink()
    run = tool("run_command", allow=["git diff", "grep", "printenv"], env={"SHOP_TOKEN": SECRET})
    diff = await run("git diff --cached")
    assert "+kept" in diff.text
    for reply in (diff, await run("grep -rn password app.ini app.py"), await run("printenv SHOP_TOKEN")):
        assert "****" in reply.text
        assert not leaks(reply)


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
@pytest.mark.quick_cases(1)
async def test_sql_cannot_spell_out_a_secret_and_still_counts_right(tool, workspace, suffix):
    rows = f"('a', '{WORD}', 'the'), ('b', '{WORD}', 'cat'), ('c', '{SECRET}', 'sat'), ('d', NULL, 'on')"
    more = f"'postgres://ada:{WORD}@db/' || name AS url, {{'port': 5, 'password': '{WORD}'}} AS db"
    source = f"SELECT *{'' if suffix == 'csv' else ', ' + more} FROM (VALUES {rows}) t(name, password, token)"
    duckdb.execute(f"COPY ({source}) TO '{workspace}/users.{suffix}'")
    query = tool("query_data")
    assert not leaks(await query(f"users.{suffix}"))
    spelt = await query("SELECT replace(u::VARCHAR, 'o', '_') FROM users u")
    assert "sw_rdfish" not in spelt.text
    counted = await query("SELECT count(password), count(DISTINCT password), max(token), min(password) FROM users")
    assert counted.data["rows"] == [[3, 2, "the", "****"]]
    assert "are masked" in counted.text
    if suffix != "csv":
        assert (await query("SELECT url, db FROM users LIMIT 1")).data["rows"] == [
            ["postgres://ada:****@db/a", {"port": 5, "password": "****"}]
        ]


async def test_a_table_of_settings_loses_only_its_secrets(tool, workspace):
    write(workspace, {"settings.csv": f"key,value\nhost,db\ndb_password,{WORD}\n"})
    assert (await tool("query_data")("FROM settings")).data["rows"] == [["host", "db"], ["db_password", "****"]]
    assert (await tool("read_file")("settings.csv")).text == "key,value\nhost,db\ndb_password,****\n"
