"""Word search over a workspace, shared by the code and docs agents."""
