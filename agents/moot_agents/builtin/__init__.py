"""The four agents that work on the workspace with no model."""
