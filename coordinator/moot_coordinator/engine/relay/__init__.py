"""Carries progress and chunks, which are never journalled, to a run's watchers in other processes."""
