import json

import pytest

from moot_agents.builtin.security import handle, scan_security
from moot_agents.workspace.attached import as_workspace
from moot_agents.workspace.masking import mask
from moot_core import File, Job

# In pieces, so that no scanner takes this file for a leak.
PASSWORD = "tr0ub4" + "dor&3x"
GITHUB = "ghp" + "_" + "a1B2c3" * 6
AWS = "AK" + "IA" + "Q7R2" * 4
NEWER = "sk" + "-ant-api03-" + "Zx9Yw8" * 8
KEY_LINE = "MIIEvQ" + "IBADANBgkqhkiG9w0BAQEFAASC" * 2 + "Ab12Cd"
KEY = "-----BEGIN " + f"PRIVATE KEY-----\n{KEY_LINE}\n-----END " + "PRIVATE KEY-----\n"
EVAL = "def run(text):\n    return eval(text)\n"
QUESTION = "Are there any security vulnerabilities in our authentication module?"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def places(reply):
    return [f"{finding['path']}:{finding['line']}" for finding in reply.data["findings"]]


def test_findings_come_worst_first_with_place_and_remedy(tmp_path):
    source = (
        "import random\nrandom.random()\ndef find(db, name):\n    db.execute(f'SELECT * FROM t WHERE n = {name}')\n"
    )
    reply = handle(Job(QUESTION, workspace=write(tmp_path, {"auth.py": source})))
    assert places(reply) == ["auth.py:4", "auth.py:2"]
    assert reply.text.index("`auth.py:4`") < reply.text.index("`auth.py:2`")
    assert "query parameters" in reply.text


FILES = ["auth/views.py", "app/login.py", "app/authn.py", "app/authors.py", "app/hashes.py", "shop/pay ments.py"]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (QUESTION, FILES[:3]),
        ("Is sign-in safe?", FILES[:3]),
        ("check app/login.py:2.", ["app/login.py"]),
        ("the login code in hashes.py", ["app/hashes.py"]),
        ("app.hashes", ["app/hashes.py"]),
        ("auth/ and the shop module", ["auth/views.py", "shop/pay ments.py"]),
        ("scan shop/pay ments.py", ["shop/pay ments.py"]),
        ("app/auth*.py", ["app/authn.py", "app/authors.py"]),
        ("shop", ["shop/pay ments.py"]),
        ("Any weak hashes such as MD5?", FILES),
        ("Did anyone commit an API key?", FILES),
        ("Run a security audit", FILES),
        ("", FILES),
    ],
)
def test_the_request_decides_what_is_scanned(tmp_path, request_, expected):
    reply = scan_security(write(tmp_path, dict.fromkeys(FILES, EVAL)), request_)
    assert places(reply) == sorted(f"{path}:2" for path in expected)
    assert reply.data["scope"]["missing"] == []


@pytest.mark.parametrize("part", ["billing", "lib/gone.py"])
def test_a_part_that_matches_nothing_is_said_so(tmp_path, part):
    reply = scan_security(write(tmp_path, {"app.py": EVAL}), f"Is the {part} module safe?")
    assert f"`{part}`, so the whole workspace was scanned" in reply.text
    assert places(reply) == ["app.py:2"]


@pytest.mark.parametrize(
    ("name", "content", "secret"),
    [
        ("a.py", f'PASSWORD = "{PASSWORD}"', PASSWORD),
        ("a.py", f'connect(user="é", password="{PASSWORD}")', PASSWORD),
        ("a.py", f'import os; os.system("login " + user + " {GITHUB}")', GITHUB),
        ("a.py", f'import os; key = os.getenv("SECRET_KEY", "{PASSWORD}")', PASSWORD),
        ("a.py", f'd["{GITHUB}_token"] = "{PASSWORD}"', GITHUB),
        ("a.py", f'import requests; requests.get(url, auth=("app", "{PASSWORD}"), verify=False)', PASSWORD),
        ("a.py", f"app.secret_key = b'$a\"{PASSWORD}'", PASSWORD),
        ("a.js", f"const options = {{apiKey: '{PASSWORD}'}};", PASSWORD),
        ("a.go", f'id := "{AWS}"', AWS),
        ("a.ts", f'new Client("{NEWER}")', NEWER),
        ("a.yaml", f"db_password: {PASSWORD}", PASSWORD),
        ("a.toml", f'url = "postgres://app:{"s3cr" + "3tpw"}@db/app"', "s3cr" + "3tpw"),
        ("id.pem", KEY, KEY_LINE),
        (".env.local", f"\ufeffDB_PASSWORD={PASSWORD}\r\n", PASSWORD),
    ],
    ids=range(14),
)
def test_secrets_are_found_and_never_shown(tmp_path, name, content, secret):
    reply = scan_security(write(tmp_path, {name: content, ".gitignore": ".env*"}), "")
    assert [finding["line"] for finding in reply.data["findings"] if finding["rule"] == "secret"] == [1]
    assert secret not in reply.text + json.dumps(reply.data)
    assert secret not in mask(content)


def test_ordinary_code_gives_no_findings_and_is_not_masked(tmp_path):
    source = "import os\nassert os\npassword = os.environ['PASSWORD']\nlogin(password=password)\nmax_tokens = 100000\n"
    labels = "# cached token: `get_token()`\n"
    labels += "token_type = 'Bearer'\nTOKEN_URL = 'https://a.test/t'\nACCESS_TOKEN = 'access_token'\n"
    reply = scan_security(write(tmp_path, {"a.py": source + labels, "a.yml": "password: ${DB_PASSWORD}"}), "")
    assert reply.text.startswith("Not checked: ")
    assert "**No findings** in the 1 Python file that" in reply.text
    assert mask(source) == source


def test_tests_and_examples_rank_low_and_a_real_token_in_a_test_medium(tmp_path):
    files = {"tests/test_a.py": f"{EVAL}x = '{GITHUB}'", "b.py": f'"""Use:\n\nlogin(password="{PASSWORD}")\n"""'}
    findings = scan_security(write(tmp_path, files), "").data["findings"]
    assert [(each["line"], each["severity"]) for each in findings] == [(3, "low"), (3, "medium"), (2, "low")]


def test_only_a_comment_that_names_the_rule_waives_it(tmp_path):
    source = "# ruff: no" + "qa\neval(a)  # no" + "qa\neval(b)  # no" + "qa: S307\n"
    reply = scan_security(write(tmp_path, {"a.py": source}), "")
    assert places(reply) == ["a.py:2"]
    assert "Waived by a comment on the line: `a.py:3`" in reply.text


def test_the_workspace_neither_configures_ruff_nor_is_written_to(tmp_path):
    write(tmp_path, {"ruff.toml": 'fix = true\nexclude = ["*"]\n[lint]\nignore = ["S"]', "--fix.py": EVAL})
    assert places(scan_security(tmp_path, "")) == ["--fix.py:2"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["--fix.py", "ruff.toml"]


def test_it_says_what_it_did_not_scan(tmp_path):
    files = {"old.py": "print 'a'", "a.rs": "", "a.png": b"\0", "big.txt": "a" * 1_000_001, "out/a.py": EVAL}
    reply = scan_security(write(tmp_path, files | {".gitignore": "out/"}), "")
    assert places(reply) == []
    for gap in ("parse in full: `old.py`", "1 Rust file", "`a.png`", "`big.txt`", "1 git-ignored"):
        assert gap in reply.text


def test_edits_are_seen_on_the_next_call(tmp_path):
    assert places(scan_security(write(tmp_path, {"a.py": EVAL, "b.py": EVAL}), "")) == ["a.py:2", "b.py:2"]
    (tmp_path / "b.py").unlink()
    write(tmp_path, {"a.py": "x = 1", "c.py": EVAL})
    assert places(scan_security(tmp_path, "")) == ["c.py:2"]


def test_a_token_that_is_not_verified_is_found(tmp_path):
    source = "import jwt\njwt.decode(token, options={'verify_signature': Fal" + "se})"
    assert places(scan_security(write(tmp_path, {"a.py": source}), "")) == ["a.py:2"]


def test_a_folder_is_named_only_when_all_of_it_was_scanned(tmp_path):
    names = [f"app/auth/{n}.py" for n in range(20)] + ["app/login.py", "app/oauth.py", "app/shop.py"]
    write(tmp_path, dict.fromkeys(names, "x = 1"))
    assert ": `app/auth/`, `app/login.py`, `app/oauth.py`.\n" in scan_security(tmp_path, QUESTION).text
    assert "1 file chosen for `shop`: `app/shop.py`." in scan_security(tmp_path, "shop").text


@pytest.mark.parametrize(
    ("request_", "answers"),
    [
        (
            "Do we unpickle anything or shell out unsafely?",
            ["Unsafe shell commands**: none found", "Unsafe unpickling or deserialising**: 1 finding"],
        ),
        ("Any use of pickle?", ["Unsafe unpickling or deserialising**: 1 finding"]),
        ("Any SQL injection or SSRF?", ["SQL injection**: none found", "Request forgery**: not checked"]),
        ("Is there MD5 in page.js?", ["Weak hashes**: none found"]),
        ("Is there XXE in page.js?", ["Unsafe XML parsing**: not checked in 1 JavaScript file (no rule)"]),
        ("Did anyone commit an API key?", ["Hard-coded secrets**: none found"]),
        ("Is the crypto module safe?", []),
        ("scan crypto.py", []),
    ],
)
def test_the_kinds_of_flaw_asked_about_are_answered_first(tmp_path, request_, answers):
    write(tmp_path, {"crypto.py": EVAL, "model.py": "import joblib\njoblib.load(path)\n", "page.js": "x()"})
    lines = scan_security(tmp_path, request_).text.partition("\n\n")[0].split("\n")
    assert [line[4:].split(",")[0].rstrip(".") for line in lines if line.startswith("- **")] == answers


def test_flaws_of_other_kinds_follow_briefly(tmp_path):
    write(tmp_path, {"a.py": EVAL, "b.py": "import hashlib\nhashlib.md5(data)\n"})
    reply = scan_security(tmp_path, "Any weak hashes?")
    assert places(reply) == ["b.py:2", "a.py:2"]
    assert reply.text.index("`b.py:2`") < reply.text.index("- High: Text is run as code: `a.py:2`")


def test_code_that_a_message_quotes_is_an_example(tmp_path):
    source = f"print(\"Try `Server(secret='my_secret')`\")\nsecret = '{PASSWORD}'  # see `secret`\n"
    findings = scan_security(write(tmp_path, {"a.py": source}), "").data["findings"]
    assert [(each["line"], each["severity"]) for each in findings] == [(2, "high"), (1, "low")]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize(("name", "comment"), [("a.py", "#"), ("a.ts", "//")])
def test_source_is_checked_in_any_usual_encoding(tmp_path, encoding, name, comment):
    source = f"{comment} Déjà vu, à côté\r\n\r\neval(x)\r\n".encode(encoding)
    assert places(scan_security(write(tmp_path, {name: source}), "")) == [f"{name}:3"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rs", "fn main() {}"),
        ("a.zig", "const a = 1;"),
        ("a.py", "print 'a'"),
        ("a.ts", "const = = {"),
        ("a.java", "class A { void f() {"),
        ("a.min.js", "eval(x)"),
        ("a.go", b"\0\1\2\xff\0\0\0"),
        pytest.param("a.js", "x()\n" * 300_000, id="huge"),
    ],
)
def test_nothing_is_called_clean_that_no_rule_checked(tmp_path, name, content):
    text = scan_security(write(tmp_path, {name: content}), "").text
    assert text.startswith("Not checked: ")
    assert "No findings" not in text
    assert scan_security(tmp_path, "Any SQL injection?").text.startswith("- **SQL injection**: not checked")


def test_a_clean_answer_names_the_languages_that_it_holds_for(tmp_path):
    write(tmp_path, {"a.go": "package a\n", "b.rs": "", "c.ts": "const = = {"})
    gaps, verdict, _ = scan_security(tmp_path, "").text.split("\n\n")
    assert "1 Rust file" in gaps
    assert "`c.ts`" in gaps
    assert verdict.startswith("**No findings** in the 1 Go file that")
    answer = "not checked in 1 Rust file (no rule) and `c.ts` (not parsed); none found in 1 Go file."
    assert answer in scan_security(tmp_path, "Any SQL injection?").text


def test_what_parses_of_a_broken_file_is_still_checked(tmp_path):
    assert places(scan_security(write(tmp_path, {"a.js": "eval(x);\nconst = = {"}), "")) == ["a.js:1"]


def test_tests_and_fixtures_come_last_and_are_never_high(tmp_path):
    aside = {"a.spec.ts": "eval(req.body.a)", "a/testdata/id.pem": KEY, "a_test.go": f'package a\nvar a = "{GITHUB}"\n'}
    reply = scan_security(write(tmp_path, aside | {"z.js": "md5(data)"}), "")
    assert places(reply) == ["z.js:1", "a_test.go:2", "a.spec.ts:1", "a/testdata/id.pem:1"]
    assert reply.data["counts"]["high"] == 0
    assert reply.text.index("`z.js:1`") < reply.text.index("`a_test.go:2`")


def test_authentication_is_also_found_by_what_a_file_does(tmp_path):
    files = {
        "data/users.js": "this.validateLogin = (name) => {}",
        "store/user.go": 'package a\nimport "golang.org/x/crypto/bcrypt"\n',
        "web/Config.java": "import org.springframework.security.config.Customizer;",
        "web/shop.ts": "const plugin = load(); showLoginLink()",
    }
    text = scan_security(write(tmp_path, files), QUESTION).text
    assert "for `authentication`: `data/users.js`, `store/user.go`, `web/Config.java`." in text


def test_every_attached_file_is_scanned_whatever_the_request_names():
    with as_workspace([File.of("a.py", EVAL.encode()), File.of("login.js", b"eval(x)")]) as folder:
        reply = scan_security(folder, QUESTION)
    assert sorted(places(reply)) == ["a.py:2", "login.js:1"]
    assert "in 2 attached files." in reply.text


@pytest.mark.parametrize(
    ("code", "severities"),
    [
        ('prompt("Enter the new password: ").expect("Failed to read")', []),
        (f'prompt("Name: "); let password = "{PASSWORD}";', ["high"]),
        (f'let blob = "AQAUvBQAAAAw{AWS}AAAUVAAAAiJ9Yr";', []),
        (f'let id = "{AWS}";', ["high"]),
        (f'#[cfg(test)]\nmod tests {{\n    let password = "{PASSWORD}";\n}}\n', ["low"]),
        (f'#[cfg(test)]\nmod tests {{\n}}\nlet password = "{PASSWORD}";\n', ["high"]),
    ],
)
def test_a_prompt_encoded_bytes_and_an_inline_test_are_not_rated_high(tmp_path, code, severities):
    reply = scan_security(write(tmp_path, {"main.rs": code}), "")
    assert [finding["severity"] for finding in reply.data["findings"]] == severities


def test_a_dependencys_version_is_no_secret(tmp_path):
    manifest = f'rpassword = "7.0"\npassword = "{PASSWORD}"\n'
    assert places(scan_security(write(tmp_path, {"Cargo.toml": manifest}), "")) == ["Cargo.toml:2"]
