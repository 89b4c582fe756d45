"""SQL that reads numbers and dates as people write them. Each function takes and gives an SQL expression."""

from moot_agents.builtin.analyst.quoting import literal

UNIT = r"(?:US|CA|AU|NZ|HK|[ACR])?\$|[€£¥￥₹₩₽₺%]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|zł|Kč|kr\.?"
MARKS = (".", ",")
DAY_FIRST, MONTH_FIRST = ("%d %m %y", "%d %m %Y"), ("%m %d %y", "%m %d %Y")

_MISSING = "('', '-', '–', '—', 'n/a', 'na', '#n/a', 'null', 'none', 'nan', '\\n')"
_GROUP = r"[ '’\x{a0}\x{202f}\x{2009}]"
# By decimal mark.
_NUMBERS = {
    ".": rf"-?(?:(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:(?:,\d\d)*(?:,\d{{3}})+|(?:{_GROUP}\d{{3}})+))(?:\.\d*)?|\.\d+)",
    ",": rf"-?(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:(?:\.\d{{3}})+|(?:{_GROUP}\d{{3}})+))(?:,\d+)?",
}
_EXPONENT = r"(?:[eE][-+]?\d{1,3})?"
_TIMES = ("", " %H:%M:%S", " %H:%M", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S.%f")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")


def present(text: str) -> str:
    """NULL for the ways of writing that there is no value."""
    return f"CASE WHEN lower({text}) NOT IN {_MISSING} THEN {text} END"


def figure(text: str) -> str:
    """Without its unit, and with its sign in front: -$5, $-5, (5), 5-, 5 €. In accounts, $- is zero."""
    bare = f"translate({present(text)}, '−－–０１２３４５６７８９．，', '---0123456789.,')"
    bare = f"trim(regexp_replace({bare}, '{UNIT}', ''))"
    bare = f"regexp_replace({bare}, '^-$', '0')"
    signed = rf"regexp_replace({bare}, '^\([\s\pZ]*(.*?)[\s\pZ]*\)$|^(.*)-$|^-[\s\pZ]+(.*)$', '-\1\2\3')"
    # A plus before many digits is a phone number.
    return rf"regexp_replace({signed}, '^\+(.{{1,9}}|.*[.,].*)$', '\1')"


def is_number(figure: str, mark: str) -> str:
    return f"regexp_full_match({figure}, {literal(_NUMBERS[mark] + _EXPONENT)})"


def digits(figure: str, mark: str) -> str:
    """The number as SQL writes it."""
    return f"replace(regexp_replace({figure}, '[^-+0-9eE{mark}]', '', 'g'), ',', '.')"


def date(text: str, order: tuple[str, ...]) -> str:
    """NULL if it is no date in this order."""
    weekday_or_ordinal = r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? |(\d)(?:st|nd|rd|th)\b"
    words = rf"regexp_replace({text}, '{weekday_or_ordinal}', '\1', 'g')"
    spaced = rf"trim(regexp_replace({words}, '[-/,年月日 ]+|\.( |$)|\.(\d\d?)\.|\.(\d{{4}})\b', ' \2 \3', 'g'))"
    spaced = f"regexp_replace({spaced}, ' +', ' ', 'g')"

    def attempt(dates: tuple[str, ...]) -> str:
        return f"try_strptime({spaced}, [{', '.join(literal(day + time) for time in _TIMES for day in dates)}])"

    short_years_first = sorted((*order, *_NAMED_MONTHS), key=lambda day: "%y" not in day)
    return (
        rf"CASE WHEN regexp_matches({text}, '^\d{{4}}\D') THEN {attempt(('%Y %m %d',))} "
        f"ELSE {attempt(tuple(short_years_first))} END"
    )


def macros() -> str:
    """The functions with which a query chooses one reading of a column that has two."""

    def number(mark: str) -> str:
        value = figure("x::VARCHAR")
        refusal = "error('Not a number with this decimal mark: ' || x)"
        return f"CASE WHEN NOT {is_number(value, mark)} THEN {refusal} ELSE {digits(value, mark)} END::DECIMAL(38, 9)"

    bodies = {
        "decimal_point": number("."),
        "decimal_comma": number(","),
        "day_first": date("x", DAY_FIRST),
        "month_first": date("x", MONTH_FIRST),
        "in_past": "CASE WHEN x > current_date THEN x - INTERVAL 100 YEAR ELSE x END",
    }
    return "; ".join(f"CREATE MACRO {name}(x) AS {body}" for name, body in bodies.items())
