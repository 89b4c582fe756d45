"""What a coordinator adds to its agents' calls: Moot beside three other ways to do the same work."""
