"""Telling the user's own request from what steps have made of it."""

from moot_core import Content


class UsersRequest(Content):
    """An input that holds the run's request as the user gave it. Only such an input may bring earlier turns with it.

    It is told by its type and not by its text. A step that redacts may find nothing to take out of this request, and
    must still keep the thread's earlier ones from the agents behind it.
    """
