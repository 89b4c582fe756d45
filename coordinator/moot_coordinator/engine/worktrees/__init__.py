"""Git worktrees for steps: their folders, and the patches that the journal keeps of them."""
