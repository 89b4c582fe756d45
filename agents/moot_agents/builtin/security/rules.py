"""How bad each of ruff's security rules is, and what to do about it. Ruff itself gives neither."""

from moot_agents.builtin.security.findings import Severity

# These fire on most ordinary code: assert, `except: pass`, `except: continue`, and any subprocess without a shell.
NOISE = ("S101", "S110", "S112", "S603", "S606", "S607")
PASSWORD_RULES = ("S105", "S106", "S107")

_TABLE: list[tuple[str, Severity, str, str]] = [
    ("S102 S307", "high", "Text is run as code", "Parse it with `json.loads` or `ast.literal_eval` instead."),
    (
        "S602 S604 S605",
        "high",
        "Command runs through a shell",
        "Pass a list of arguments to `subprocess.run`, without `shell=True`.",
    ),
    ("S608", "high", "SQL is built from strings", "Pass the values as query parameters."),
    (
        "S301 S302",
        "high",
        "Loading pickle or marshal data can run code",
        "Use JSON for anything that someone else could have written.",
    ),
    ("S506", "high", "YAML loader can run code", "Use `yaml.safe_load`."),
    ("S501 S323", "high", "TLS certificates are not checked", "Keep verification on; name your own CA file if needed."),
    ("S507", "high", "SSH host keys are not checked", "Load the known hosts and use `RejectPolicy`."),
    ("S201", "high", "Flask's debugger lets visitors run code", "Remove `debug=True`."),
    ("S202", "high", "An archive can write outside its folder", 'Pass `filter="data"` to `extractall`.'),
    ("S304 S305", "high", "Broken cipher or cipher mode", "Use AES-GCM or ChaCha20-Poly1305."),
    ("S502 S503", "high", "Obsolete SSL or TLS version", "Use `ssl.create_default_context()`."),
    (
        "S303 S324",
        "medium",
        "Weak hash, such as MD5 or SHA-1",
        "Use argon2 or scrypt for passwords, and SHA-256 otherwise. If it protects nothing, pass "
        "`usedforsecurity=False`.",
    ),
    ("S505", "medium", "Key is too short", "Use 2,048 bits or more for RSA and DSA, and 224 or more for curves."),
    ("S610 S611", "medium", "Raw SQL in a Django query", "Use the ORM, or pass the values in `params`."),
    ("S601 S609", "medium", "Shell command open to injection", "Quote values with `shlex.quote`; avoid wildcards."),
    ("S308 S704", "medium", "Text is marked as safe HTML", "Use `format_html` or `Markup.format`, which escape it."),
    ("S701 S702", "medium", "Templates do not escape HTML", "If the output is HTML, turn on automatic escaping."),
    (
        "S313 S314 S315 S316 S317 S318 S319",
        "medium",
        "XML parser open to entity attacks",
        "Parse other people's XML with `defusedxml`.",
    ),
    ("S312 S321", "medium", "Telnet and FTP are not encrypted", "Use SSH or SFTP."),
    ("S508 S509", "medium", "SNMP without encryption", "Use SNMPv3 with authentication and privacy keys."),
    ("S103", "medium", "Other users can write or run this file", "Use a mode such as `0o600` or `0o700`."),
    ("S306", "medium", "Temporary name can be taken over", "Use `tempfile.NamedTemporaryFile` or `mkstemp`."),
    ("S612", "medium", "Logging listener runs what it is sent", "Pass `verify`, or remove the listener."),
    ("S504", "low", "No TLS version is set", "Use `ssl.create_default_context()`."),
    ("S310", "low", "`urlopen` also opens `file:` URLs", "Check that the scheme is http or https first."),
    ("S311", "low", "Predictable random numbers", "If this makes a token, code or key, use the `secrets` module."),
    ("S104", "low", "Listens on every network interface", "Bind `127.0.0.1` unless it is meant to be public."),
    ("S108", "low", "Fixed path in a shared temporary folder", "Use the `tempfile` module."),
    ("S113", "low", "Request can hang for ever", "Pass `timeout`."),
]
RULES = {code: (severity, problem, advice) for codes, severity, problem, advice in _TABLE for code in codes.split()}

# Each has a name, words that a line must hold, the pattern of such a line, the problem and the advice.
PATTERNS = [
    (
        "jwt",
        ["verify_signature"],
        r"""[^#]*["']verify_signature["']: *False""",
        "A token's signature is not checked",
        "Verify it with a key and `algorithms` before trusting it.",
    ),
    (
        "pickle",
        ["joblib.load", "allow_pickle", "weights_only"],
        r"""(?:[^#`"']|"[^"]*"|'[^']*')*\b(?:joblib\.load\(|allow_pickle=True|weights_only=False)""",
        "A model or array is loaded with pickle, which can run code",
        "Load only files that you made, or use a format such as safetensors.",
    ),
]
