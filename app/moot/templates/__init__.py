"""What `moot init` writes. `examples` is a link to the repository's examples, which the build follows."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from moot.config.errors import TeamError


@dataclass(frozen=True)
class Template:
    folder: str
    summary: str
    commands: tuple[str, ...]

    @property
    def files(self) -> list[Path]:
        """Without hidden ones: in a checkout, an example may have gained a `.env`."""
        found = (Path(__file__).parent / self.folder).iterdir()
        return sorted(path for path in found if path.is_file() and not path.name.startswith("."))


def _template(folder: str, summary: str, *commands: str) -> tuple[str, Template]:
    return folder.rpartition("/")[2], Template(folder, summary, commands)


_MODEL = "export MOOT_MODEL=openai:gpt-5 OPENAI_API_KEY=...  # or another provider's model and key"

TEMPLATES = dict(
    [
        _template(
            "starter",
            "Answers questions about this folder's code, documents and data",
            'moot ask "Are there any security vulnerabilities in this project?"',
        ),
        _template(
            "review",
            "Reviews the git diff with the coding assistants and linters that you have",
            'moot ask "Review my changes" --thread review-1',
            'moot ask "Which finding matters most?" --thread review-1',
        ),
        _template(
            "agent",
            "A Python agent, with its test and Dockerfile",
            'moot ask "How many words are in this sentence?"',
            "{python} -m unittest test_agent",
        ),
        _template("examples/order-handling", "A state machine, with an approval", 'moot ask "3 lamps and 1 desk"'),
        _template("examples/vote", "Three judges in parallel, merged by vote", 'moot ask "Lunch is free today"'),
        _template("examples/word-game", "Two agents in conversation", "moot ask Play"),
        _template(
            "examples/departments",
            "Teams as the agents of a team",
            "moot up --team finance.yaml --port 8711 &",
            "moot up --team people.yaml --port 8712 &",
            'moot ask "How many days of holiday do I get?"  # once both are up',
        ),
        _template("examples/writer-critic", "A loop (needs a model)", _MODEL, 'moot ask "A slogan for a bakery"'),
        _template(
            "examples/support-desk",
            "Handoffs, and a question for a person (needs a model)",
            _MODEL,
            'moot ask "I was charged twice and want a refund"',
        ),
        _template(
            "examples/research-team",
            "A supervisor, ending in a report with a chart (needs a model)",
            _MODEL,
            'moot ask "How fast has solar power grown?"',
        ),
        _template(
            "examples/software-team",
            "Product manager, developer, tester and reviewer (needs a model)",
            _MODEL,
            'moot ask "A function that makes a slug of a title"',
        ),
    ]
)


def write_template(name: str, folder: Path) -> list[str]:
    """Writes all of the template's files or none, and gives their names."""
    if name not in TEMPLATES:
        rows = [f"  {known:<16}{template.summary}" for known, template in TEMPLATES.items()]
        raise TeamError("\n".join([f"There is no template {name!r}. Choose one of these:", *rows]))
    targets = {folder / source.name: source for source in TEMPLATES[name].files}
    try:
        if taken := [target.name for target in targets if target.exists() or target.is_symlink()]:
            raise TeamError(
                f"This folder already has {', '.join(taken)}, so nothing was written. "
                "Move what is in the way, or use another folder."
            )
        with ExitStack() as undo:
            for target, source in targets.items():
                with target.open("xb") as file:
                    undo.callback(target.unlink)
                    file.write(source.read_bytes())
            undo.pop_all()
    except OSError as error:
        raise TeamError(f"Cannot write in {folder}: {error.strerror}. Use another folder.") from error
    return [target.name for target in targets]
