"""Who does what: the directory of agents, routing, flows, runs, and the doors."""
