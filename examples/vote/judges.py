import re

from moot import Job


def by_words(job: Job) -> str:
    """Looks for the words that spam is fond of."""
    return "spam" if re.search(r"\b(free|winner|prize|urgent)\b", job.text, re.IGNORECASE) else "fine"


def by_shouting(job: Job) -> str:
    """Looks for capitals and exclamation marks."""
    return "spam" if re.search(r"[A-Z]{5}|!!", job.text) else "fine"


def by_links(job: Job) -> str:
    """Looks for links."""
    return "spam" if re.search(r"https?://|www\.", job.text) else "fine"
