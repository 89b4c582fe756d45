"""Function agents that keep what they were sent, for tests of flows."""

import asyncio
import inspect

from moot import AgentError, Question, Team


def actor(act, about=None):
    """An agent that replies `act(job)`. Its `jobs` and `heard` are the jobs and texts that it got."""

    async def agent(job):
        agent.jobs.append(job)
        agent.heard.append(job.text)
        result = act(job)
        return await result if inspect.isawaitable(result) else result

    agent.jobs, agent.heard, agent.__doc__ = [], [], about
    return agent


def says(*replies, about=None):
    """Gives the replies in turn, raising any that is an error, and then keeps to the last."""

    def act(job):
        reply = replies[min(len(agent.jobs), len(replies)) - 1]
        if isinstance(reply, Exception):
            raise reply
        return reply

    return (agent := actor(act, about))


def wraps(name, about=None):
    return actor(lambda job: f"{name}({job.text})", about)


def fails(code="agent_failed", about=None):
    return says(AgentError("out of order", code=code), about=about)


def asks(text):
    return actor(lambda job: Question(text) if job.answer is None else f"told {job.answer}")


def hangs():
    """Never replies. Its `started` and `stopped` are set when it is called and canceled."""

    async def act(job):
        agent.started.set()
        try:
            await asyncio.Event().wait()
        finally:
            agent.stopped.set()

    agent = actor(act)
    agent.started, agent.stopped = asyncio.Event(), asyncio.Event()
    return agent


def after(event, agent):
    """The agent, once the event is set."""

    async def act(job):
        await event.wait()
        return await agent(job)

    return actor(act)


def counts():
    """Replies with how many times it has been called in this context."""

    def act(job):
        job.state["calls"] = job.state.get("calls", 0) + 1
        return str(job.state["calls"])

    return actor(act)


async def play(flow, request="hi", /, **agents):
    """One run of the flow."""
    async with Team(agents, {"main": flow}) as team:
        return await team.ask(request)
