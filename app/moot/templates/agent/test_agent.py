"""Run with `python -m unittest test_agent` or pytest, in a Python that has Moot."""

import unittest

from agent import count

from moot import AgentError, Job


class CountTest(unittest.TestCase):
    def test_it_counts_the_words_and_keeps_a_total(self) -> None:
        reply = count(Job("one two three", state={"total": 4}))
        self.assertEqual(reply.text, "Words: 3. So far: 7.")
        self.assertEqual(reply.data, {"words": 3})

    def test_it_refuses_an_empty_text(self) -> None:
        with self.assertRaises(AgentError):
            count(Job(" "))
