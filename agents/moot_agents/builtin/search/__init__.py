"""Search over a workspace by words and meaning, shared by the code and docs agents."""
