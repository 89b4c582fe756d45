"""What an agent does: one handler for each kind of agent."""
