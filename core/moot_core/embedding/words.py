"""What a word is, and which English words carry no subject."""

import re

WORD = re.compile(r"[^\W_]+")
FUNCTION_WORDS = frozenset(
    WORD.findall(
        """a about all also am an and any are as at be been but by can could did do does for from had has have how i if
        in into is it its me my of on or our please s should so some t that the their them there these they this to us
        was we were what when where which who why will with would you your"""
    )
)
