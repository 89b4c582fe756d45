"""What `moot init` writes."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from moot.teamfile.errors import TeamError

_HERE = Path(__file__).parent
# A wheel has the examples in this package, and a checkout has them at its root.
_EXAMPLES = _HERE / "examples" if (_HERE / "examples").is_dir() else _HERE.parents[2] / "examples"


@dataclass(frozen=True)
class Template:
    folder: Path
    summary: str
    commands: tuple[str, ...]
    # How many coding agents it needs. With any, its team file is written for those that are installed.
    coding_agents: int = 0
    runs_tests: bool = False

    @property
    def files(self) -> list[Path]:
        """Without hidden ones: in a checkout, an example may have gained a `.env`."""
        return sorted(path for path in self.folder.iterdir() if path.is_file() and not path.name.startswith("."))


@dataclass(frozen=True)
class Written:
    files: list[str]
    notes: list[str]


def _template(
    folder: Path, summary: str, *commands: str, coding_agents: int = 0, runs_tests: bool = False
) -> tuple[str, Template]:
    return folder.name, Template(folder, summary, commands, coding_agents, runs_tests)


_MODEL = "# Put a model and its key in .env, such as MOOT_MODEL=openai:gpt-5 and OPENAI_API_KEY=..."

TEMPLATES = dict(
    [
        _template(
            _HERE / "starter",
            "Answers questions about this folder's code, documents and data",
            'moot ask "Are there any security vulnerabilities in this project?"',
        ),
        _template(
            _HERE / "panel",
            "Your coding agents all answer, and one lists where they agree and differ",
            'moot ask "What is the riskiest part of this code?"',
            coding_agents=2,
        ),
        _template(
            _HERE / "debate",
            "Your coding agents argue in turn, and one gives a verdict",
            'moot ask "What should we refactor first?"',
            coding_agents=2,
        ),
        _template(
            _HERE / "best-of",
            "Your coding agents each try a task in a worktree, and the best patch that passes the tests is named",
            'moot ask "Find one bug, and fix it with a test"',
            coding_agents=2,
            runs_tests=True,
        ),
        _template(
            _HERE / "review",
            "Your coding agents and linters review a diff, branch or commit",
            'moot ask "Review my changes" --thread review-1  # or "Review BRANCH", "Review COMMIT"',
            'moot ask "Which finding matters most?" --thread review-1',
            coding_agents=1,
        ),
        _template(
            _HERE / "agent",
            "A Python agent, with its test and Dockerfile",
            'moot ask "How many words are in this sentence?"',
            "{python} -m unittest test_agent",
        ),
        _template(_EXAMPLES / "order-handling", "A state machine, with an approval", 'moot ask "3 lamps and 1 desk"'),
        _template(_EXAMPLES / "vote", "Three judges in parallel, merged by vote", 'moot ask "Lunch is free today"'),
        _template(_EXAMPLES / "word-game", "Two agents in conversation", "moot ask Play"),
        _template(
            _EXAMPLES / "departments",
            "Teams as the agents of a team",
            "moot up --team finance.yaml --port 8711 &",
            "moot up --team people.yaml --port 8712 &",
            'moot ask "How many days of holiday do I get?"  # once both are up',
        ),
        _template(_EXAMPLES / "writer-critic", "A loop (needs a model)", _MODEL, 'moot ask "A slogan for a bakery"'),
        _template(
            _EXAMPLES / "support-desk",
            "Handoffs, and a question for a person (needs a model)",
            _MODEL,
            'moot ask "I was charged twice and want a refund"',
        ),
        _template(
            _EXAMPLES / "research-team",
            "A supervisor, ending in a report with a chart (needs a model)",
            _MODEL,
            'moot ask "How fast has solar power grown?"',
        ),
        _template(
            _EXAMPLES / "software-team",
            "Product manager, developer, tester and reviewer (needs a model)",
            _MODEL,
            'moot ask "A function that makes a slug of a title"',
        ),
    ]
)


def write_template(name: str, folder: Path, test_command: str | None = None) -> Written:
    """Writes all of the template's files or none."""
    if name not in TEMPLATES:
        rows = [f"  {known:<16}{template.summary}" for known, template in TEMPLATES.items()]
        raise TeamError("\n".join([f"There is no template {name!r}. Choose one of these:", *rows]))
    template = TEMPLATES[name]
    if test_command and not template.runs_tests:
        raise TeamError(f"{name} runs no tests. Leave out --tests.")
    files = {source.name: source.read_bytes() for source in template.files}
    notes = []
    if template.coding_agents:
        from moot.templates.coding_teams import CodingTeam, installed_agents, project_tests

        agents = installed_agents(name, template.coding_agents)
        team = CodingTeam(agents, project_tests(folder, test_command) if template.runs_tests else None)
        files["moot.yaml"] = team.render(files.pop("moot.yaml.jinja").decode()).encode()
        notes = team.notes()
    _write_all(files, folder)
    return Written(sorted(files), notes)


def _write_all(files: dict[str, bytes], folder: Path) -> None:
    targets = {folder / name: files[name] for name in sorted(files)}
    try:
        conflicts = [target.name for target in targets if target.exists() or target.is_symlink()]
        if conflicts:
            raise TeamError(
                f"This folder already has {', '.join(conflicts)}, so nothing was written. "
                "Move what is in the way, or use another folder."
            )
        with ExitStack() as undo:
            for target, content in targets.items():
                with target.open("xb") as file:
                    undo.callback(target.unlink)
                    file.write(content)
            undo.pop_all()
    except OSError as error:
        raise TeamError(f"Cannot write in {folder}: {error.strerror}. Use another folder.") from error
