"""`moot agents`: lists the team's agents."""

from moot.cli.app import OK, Options, command


@command()
async def agents(options: Options) -> int:
    """List the team's agents."""
    from moot.cli.printing import print_json, print_table, say

    async with options.client() as team:
        members = await team.agents()
    if options.json:
        print_json(members)
        return OK
    rows = []
    for agent in members:
        status: str = agent.status
        if agent.replicas_down and agent.status != "down":
            status += f", {len(agent.replicas_down)} of {len(agent.replicas)} replicas down"
        if agent.internal:
            status += ", internal"
        summary = agent.description or ", ".join(skill.name for skill in agent.skills)
        rows.append((agent.name, status, summary))
    print_table(("AGENT", "STATUS", "WHAT IT DOES"), rows)
    for agent in members:
        if len(agent.replicas) > 1:
            for replica in agent.replicas_down:
                say(f"{agent.name} at {replica.address} is down. {replica.reason}", "yellow")
        elif agent.reason:
            say(f"{agent.name} is down. {agent.reason}", "yellow")
    return OK
