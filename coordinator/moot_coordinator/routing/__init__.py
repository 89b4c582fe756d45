"""Ways of choosing the agents for a request, one file each."""
