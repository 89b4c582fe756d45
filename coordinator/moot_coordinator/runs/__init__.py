"""Runs: their journal, the runner that walks a flow over it, and the views of it."""
