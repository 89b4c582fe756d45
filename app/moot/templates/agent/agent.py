from moot import AgentError, Job, Reply


def count(job: Job) -> Reply:
    """Counts the words in a text."""  # Moot routes by this description.
    words = len(job.text.split())
    if not words:
        raise AgentError("There are no words to count. Send some text.")
    job.state["total"] = job.state.get("total", 0) + words  # Kept for the conversation.
    return Reply(f"Words: {words}. So far: {job.state['total']}.", data={"words": words})
