"""Writing a compose file for a team."""

from moot.compose.services import compose_file

__all__ = ["compose_file"]
