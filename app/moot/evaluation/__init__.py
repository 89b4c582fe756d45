"""`moot eval`: cases, running them against a team, and what came of it."""
