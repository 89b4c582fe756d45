"""Which embedding model a team uses."""

from moot.teamfile.paths import TeamPaths
from moot.teamfile.team import TeamSpec
from moot_core.embedding import DEFAULT_MODEL, NO_MODEL, EmbeddingChoice


def embedding_model(team: TeamSpec, paths: TeamPaths) -> str:
    """A Hugging Face id, a folder or "none"."""
    model = team.embedding or paths.setting("EMBEDDING") or DEFAULT_MODEL
    if paths.folder and (paths.folder / model).is_dir():
        return str(paths.folder / model)
    return model


def embedding_for_search(team: TeamSpec, paths: TeamPaths) -> EmbeddingChoice | None:
    model = embedding_model(team, paths)
    if model == NO_MODEL:
        return None
    return EmbeddingChoice(model, paths.cache / "search")
