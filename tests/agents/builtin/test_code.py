import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot_agents.builtin.code import handle, search_code
from moot_core import Job

PROJECT = {
    "app/auth.py": "def check(user):\n    return user.active\n",
    "app/books.py": "import os\n\nauthor = 'someone'\n",
    "app/headers.py": "\x0c\ndef parse_header(line):\n    return line.split(':')\n\n\ndef parse(header):\n    pass\n",
    "app/client.py": (
        "from app.headers import parse_header\n\n\n"
        "class Client:\n"
        "    def read(self, line):\n"
        "        # parse_header is strict\n"
        "        return parse_header(line)\n\n"
        "    def send_with_retries(self):\n"
        "        pass\n"
    ),
    "web/limits.js": "class WebSocketPool {}\nconst ratelimit = 5\n",
    "tests/test_client.py": "def test_retry():\n    pass\n",
    "vendor/lib.py": "def retry():\n    pass\n",
    "README.md": "The retry logic and parse_header.\n",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def places(reply):
    return [f"{hit['file']}:{hit['line']}" for hit in reply.data["hits"]]


@pytest.fixture
def project(tmp_path):
    return write(tmp_path, PROJECT)


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("Where is the retry logic?", "app/client.py:9"),
        ("Which tests cover retries?", "tests/test_client.py:1"),
        ("how does our authentication work", "app/auth.py:1"),
        ("where is parse_header defined?", "app/headers.py:2"),
        ("parseHeader", "app/headers.py:2"),
        ("websocket pools", "web/limits.js:1"),
        ("what is the rate limit?", "web/limits.js:2"),
        ("Client.read", "app/client.py:5"),
        ("parse_header in client.py", "app/client.py:7"),
        ("what is in app/auth.py?", "app/auth.py:1"),
    ],
)
def test_the_best_place_comes_first(project, question, first):
    reply = handle(Job(question, workspace=project))
    assert places(reply)[0] == first
    assert f"`{first}`" in reply.text


def test_an_identifier_is_not_padded_with_its_parts(project):
    assert "app/headers.py:6" not in places(search_code(project, "parse_header"))


def test_a_missing_identifier_is_reported_before_its_parts_are_tried(project):
    reply = search_code(project, "header_parse")
    assert "No match for `header_parse`" in reply.text
    assert places(reply)[0].startswith("app/headers.py")


@pytest.mark.parametrize(
    "question", ["who calls parse_header?", "Where is `parse_header` used?", "callers of headers.parse_header()"]
)
def test_lists_the_callers_of_a_name(project, question):
    hits = search_code(project, question).data["hits"]
    assert [(hit["line"], hit["kind"], hit["symbol"]) for hit in hits] == [
        (7, "call", "Client.read"),
        (2, "definition", "parse_header"),
    ]


@pytest.mark.parametrize(
    ("name", "definition"),
    [
        ("a.py", "async def load_user(id):"),
        ("a.js", "export const loadUser = async (id) => {"),
        ("a.js", "  async #loadUser ([id = '']) {"),
        ("a.ts", "  private loadUser(id: string): Promise<User> {"),
        ("a.go", "func (s *Store) LoadUser(id int) error {"),
        ("a.rs", "pub(crate) async fn load_user<T>(id: T) {"),
        ("a.c", "static struct user *\nload_user(int id,\n    int flags)\n{"),
        ("a.cpp", "User Store::loadUser(int id) const {"),
        ("A.java", "  public Map<String, User> loadUser(int id) throws IOException {"),
        ("a.cs", "  public async Task<User> LoadUser(int id)\n  {"),
        ("a.kt", "suspend fun loadUser(id: Int) {"),
        ("a.rb", "def self.load_user"),
        ("a.php", "public function loadUser($id) {"),
        ("a.sh", "load_user() {"),
    ],
)
def test_definitions_come_before_uses_in_any_language(tmp_path, name, definition):
    write(
        tmp_path, {name: f"\n\n{definition}\n", f"0{name}": "  if (load_user(1)) {\n  loadUser(2);\n  LoadUser(3);\n"}
    )
    first, *others = search_code(tmp_path, "where do we load a user?").data["hits"]
    assert (first["file"], first["kind"]) == (name, "definition")
    assert "loaduser" in (tmp_path / name).read_text().split("\n")[first["line"] - 1].lower().replace("_", "")
    assert all(hit["kind"] == "use" for hit in others)


def test_an_example_in_a_docstring_is_not_a_definition(tmp_path):
    write(tmp_path, {"a.py": '"""\ntimeout = 1\n"""\n\ntimeout = 5\n'})
    assert places(search_code(tmp_path, "timeout"))[0] == "a.py:5"


def test_a_long_string_does_not_end_the_definition_around_it(tmp_path):
    write(tmp_path, {"a.js": "function greet() {\n  const text = `\nHello\n`\n  deliver(text)\n}\ndeliver(0)\n"})
    assert [hit["symbol"] for hit in search_code(tmp_path, "who calls deliver?").data["hits"]] == ["greet", None]


def test_letters_inside_another_word_are_no_match(project):
    assert places(search_code(project, "port")) == []
    assert places(search_code(project, "authorization")) == ["app/auth.py:1"]


def test_says_what_it_did_not_find(project):
    nothing = search_code(project, "Where is the Kafka consumer?")
    assert nothing.text.startswith("Nothing found. Searched 7 source files for `Kafka`, `consumer`.")
    assert nothing.data == {"hits": [], "relevance": 0}
    partial = search_code(project, "Kafka consumer retries").text
    assert "No match for `Kafka`, `consumer`." in partial
    assert "(only `retries`)" in partial
    assert "no word to search for" in search_code(project, "what is it?").text


def test_sees_edits_new_files_and_deletions(project):
    file = project / "app/job.py"
    assert places(search_code(project, "alpha")) == []
    file.write_text("alpha = 1\n")
    assert places(search_code(project, "alpha")) == ["app/job.py:1"]
    before = file.stat()
    file.write_text("gamma = 1\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert places(search_code(project, "gamma")) == ["app/job.py:1"]
    file.unlink()
    assert places(search_code(project, "gamma")) == []


def test_secrets_stay_out_of_answers(tmp_path):
    write(tmp_path, {"db.py": 'def connect():\n    login(password="hunter2-x9")\n', ".env": "PASSWORD=hunter3\n"})
    for question in ("password", "who calls login?"):
        reply = search_code(tmp_path, question)
        assert places(reply) == ["db.py:2"]
        assert "hunter" not in reply.text + str(reply.data)


def test_quoted_code_stays_text_and_stays_short(tmp_path):
    write(tmp_path, {"a.js": f"/*\n```\n\x1b[2J*/ {'x();' * 5000} needle() {'y();' * 5000}\n", "b.js": "\0"})
    text = search_code(tmp_path, "needle").text
    assert "````js\n" in text
    assert "needle()" in text
    assert "\x1b" not in text
    assert len(text) < 500
    assert text.endswith("`b.js`.")


def test_questions_asked_at_once_get_the_answers_they_get_alone(project):
    questions = ["retry", "authentication", "who calls parse_header"] * 8
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda question: search_code(project, question), questions))
    assert together == [search_code(project, question) for question in questions]


def test_a_name_with_more_of_the_words_beats_a_docstring_with_all(tmp_path):
    model = (
        'def save_model():\n    """Saved to disk in a safe format.\n\n    Safe on any disk, and needs no token."""\n'
    )
    write(tmp_path, {"model.py": model, "user.py": "def _save_token(value):\n    write(value)\n"})
    assert places(search_code(tmp_path, "Where is the token saved on disk, and is that safe?"))[0] == "user.py:1"


def test_a_line_copied_all_over_is_shown_once(tmp_path):
    files = {f"api{n}.py": f'def call{n}():\n    """Defaults to the saved token."""\n' for n in range(8)}
    write(tmp_path, files | {"store.py": "def keep():\n    path.write(token)  # saved here\n"})
    assert sorted(places(search_code(tmp_path, "saved token"))) == ["api0.py:2", "store.py:2"]


def test_a_long_decorator_is_not_part_of_the_definition_above(tmp_path):
    write(tmp_path, {"a.py": 'def other():\n    pass\n\n\n@option(\n    "--port",\n)\ndef main():\n    pass\n'})
    assert [(hit["line"], hit["symbol"]) for hit in search_code(tmp_path, "port").data["hits"]] == [(6, None)]


def test_a_name_that_occurs_only_in_another_style_is_said_to_be_absent(tmp_path):
    write(tmp_path, {"jobs.py": "def notify():\n    statsd.incr('sendalerts')\n"})
    assert "Nothing is named exactly `send_alerts`" in search_code(tmp_path, "Who calls send_alerts?").text
    assert "Nothing is named" not in search_code(tmp_path, "Who calls notify?").text


def test_a_definition_in_a_long_file_comes_before_an_import_in_a_short_one(tmp_path):
    padding = "".join(f"export const option{n} = {n}\n" for n in range(3000))
    write(
        tmp_path,
        {
            "config.ts": f"{padding}export function resolveConfig() {{}}\n",
            "resolveConfig/run.ts": "import { resolveConfig } from '../config'\n" + "resolveConfig()\n" * 9,
        },
    )
    assert places(search_code(tmp_path, "Where is resolveConfig defined?"))[0] == "config.ts:3001"


def test_the_notes_in_a_changelog_folder_are_not_source(tmp_path):
    note = "Data is now compressed.\n"
    write(tmp_path, {"changelog/0.14.0/issue-21": note, "changelog/render.py": f"# {note}"})
    assert places(search_code(tmp_path, "Where is data compressed?")) == ["changelog/render.py:1"]
