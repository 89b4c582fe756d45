"""Starting and serving the local agents of a team."""
