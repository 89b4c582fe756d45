import random

from moot import Job

ANIMALS = ["badger", "camel", "dolphin", "eagle", "ferret", "giraffe", "heron", "koala", "lemur", "otter", "zebra"]


def keep(job: Job) -> str:
    """Thinks of an animal, and says whether it comes earlier or later in the alphabet than a guess."""
    if "secret" not in job.state:
        job.state["secret"] = random.choice(ANIMALS)
        return "I am thinking of an animal."
    guessed = job.text.split()[-1].strip("?").lower()
    if guessed == job.state["secret"]:
        return f"Yes, it is the {job.state.pop('secret')}!"
    return "No, earlier in the alphabet." if job.state["secret"] < guessed else "No, later in the alphabet."


def guess(job: Job) -> str:
    """Guesses the animal, halving the choices each time."""
    if "No, earlier" in job.text:
        left = [animal for animal in job.state["left"] if animal < job.state["last"]]
    elif "No, later" in job.text:
        left = [animal for animal in job.state["left"] if animal > job.state["last"]]
    else:
        left = ANIMALS
    job.state.update(left=left, last=left[len(left) // 2])
    return f"Is it the {job.state['last']}?"
