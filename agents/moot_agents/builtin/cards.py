"""The cards of the built-in agents. Routing reads these words, so the examples vary in subject and phrasing."""

from moot_core.card import SEARCHES_WORKSPACE, SOURCE_CODE, Card, Skill

_PAGES = ("text/markdown", "text/x-rst", "text/plain")
_TABLES = (
    "text/csv",
    "text/tab-separated-values",
    "application/json",
    "application/vnd.apache.parquet",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
)

_CODE = Card(
    "code",
    "Searches the workspace's source code in any language and shows the best matches with file, line and a snippet.",
    (
        Skill(
            "find a definition",
            "Finds where a function, class, method, type or constant is defined.",
            ("code", "definition"),
            (
                "Where is parse_header defined?",
                "Find the UserRepository class",
                "Show me the source of the render function",
                "Which file declares the Token type?",
                "Where is MAX_RETRIES set?",
                "Where is the main entry point?",
            ),
            input_modes=(SOURCE_CODE,),
        ),
        Skill(
            "find uses",
            "Finds the callers, imports and other uses of a name in the code.",
            ("code", "references"),
            (
                "Who calls send_email?",
                "What uses the OrderValidator?",
                "What calls loadSettings?",
                "What calls VerifyToken?",
                "What calls run_command?",
                "Where is HttpClient used?",
                "Which modules import the logger?",
                "Find all references to DEFAULT_PORT",
                "Find the logout handler",
                "Search the codebase for TODO comments",
            ),
        ),
        Skill(
            "look up an identifier",
            "Searches the source for a symbol's name.",
            ("code", "identifier"),
            ("get_user_by_id", "ConnectionPool", "handleSubmit()", "Matrix.invert", "BUFFER_SIZE", "toJson"),
        ),
        Skill(
            "locate behaviour",
            "Finds the code that implements or handles something.",
            ("code", "implementation", SEARCHES_WORKSPACE),
            (
                "Where do we handle refunds?",
                "Where do we handle keyboard input?",
                "Where do we store sessions?",
                "Where do we read the config file?",
                "Where are emails queued?",
                "Where are permissions checked?",
                "Where are uploaded images resized?",
                "Which part of the code sends notifications?",
                "Where is the logic for collision detection?",
                "Where does this error get raised?",
                "Where is the login implemented?",
                "Which tests cover the parser?",
                "Show the backoff logic",
            ),
        ),
        Skill(
            "locate a safeguard",
            "Finds the code that authenticates, encrypts, verifies or limits something.",
            ("code", "implementation"),
            (
                "Where does the app encrypt its cookies?",
                "Where does the client store its API key?",
                "Where does the gateway verify a signature?",
                "Where do we sanitise user input?",
                "Where are secrets loaded?",
                "How are access tokens generated?",
                "What prevents one user from reading another's account?",
            ),
        ),
        Skill(
            "show how something works",
            "Shows the source code behind a feature.",
            ("code", "implementation"),
            (
                "How does the scheduler work?",
                "How does matchmaking work?",
                "How does the shopping cart work?",
                "How does token refresh work?",
                "How is the score computed?",
                "How is audio decoded?",
                "How are plugins loaded?",
                "How are duplicates detected?",
                "How is pagination implemented?",
                "How are shipping costs calculated?",
                "What happens when a connection drops?",
                "Explain what the sync module does",
                "What happens if the cache is full?",
                "What happens on shutdown?",
            ),
        ),
        Skill(
            "trace a problem",
            "Finds the code behind an error message, an exception or a bug.",
            ("code", "errors"),
            (
                "Why does the exporter throw a timeout exception?",
                "TypeError: 'NoneType' object is not iterable",
                "Which errors can the client return?",
                "Why is the import step so slow?",
                "The worker crashes on large inputs",
            ),
        ),
    ),
)

_DOCS = Card(
    "docs",
    "Searches the workspace's documentation (Markdown, reStructuredText and text files) and quotes the best passages.",
    (
        Skill(
            "install and run",
            "Finds the instructions to install, set up, build, test and deploy the project.",
            ("docs", "setup"),
            (
                "How do I install this?",
                "How do I get started?",
                "What are the prerequisites and supported versions?",
                "How do I run the tests?",
                "Steps to deploy to production",
                "Set up a development environment",
            ),
        ),
        Skill(
            "configure",
            "Finds the documented settings, options and environment variables.",
            ("docs", "configuration"),
            (
                "How do I configure logging?",
                "Which environment variables can I set?",
                "What command-line options are there?",
                "How can I change the default port?",
                "How to turn off telemetry",
            ),
        ),
        Skill(
            "how-to guides",
            "Finds the guide, tutorial or usage example for a task.",
            ("docs", "usage"),
            (
                "How do I use the API?",
                "How can I add a custom theme?",
                "Is there a tutorial on writing plugins?",
                "Show a usage example for uploading files",
                "What does the guide recommend for backups?",
            ),
        ),
        Skill(
            "what the docs say",
            "Quotes what the docs say about a subject.",
            ("docs", "documentation", SEARCHES_WORKSPACE),
            (
                "What do the docs say about caching?",
                "What do the docs say about invoices?",
                "What does the documentation say about permissions?",
                "What does the manual say on timeouts?",
                "According to the docs, how does sorting work?",
                "Search the docs for discounts",
            ),
            input_modes=_PAGES,
        ),
        Skill(
            "policies",
            "Finds a written policy or rule.",
            ("docs", "policy"),
            ("What is our policy on returns?", "What is the support policy?", "What are our rules for cancellations?"),
        ),
        Skill(
            "about the project",
            "Finds the README's overview, the design notes, the licence and the contributing guide.",
            ("docs", "readme"),
            (
                "What is this project for?",
                "Give me an overview of the architecture",
                "What does this repository do?",
                "Which licence is it under?",
                "Does the README mention rate limits?",
                "Summarise the README",
                "How do I contribute a pull request?",
            ),
        ),
        Skill(
            "features and limits",
            "Finds what is documented about a feature: whether it is supported, and its limits.",
            ("docs", "reference"),
            (
                "Does the library support streaming?",
                "Can I use it with PostgreSQL?",
                "Is there a maximum file size?",
                "Is this option documented?",
                "Does it work offline?",
            ),
        ),
        Skill(
            "help for users",
            "Finds what to do when something goes wrong for a user.",
            ("docs", "faq"),
            (
                "What happens if I lose my key?",
                "I forgot my password. What can I do?",
                "What if I deleted something by mistake?",
                "How do I reset my password?",
            ),
        ),
        Skill(
            "release notes",
            "Finds the changelog and upgrade guides.",
            ("docs", "changelog"),
            ("What changed in the last release?", "How do I migrate to version 2?", "Which features are deprecated?"),
        ),
    ),
)

_SECURITY = Card(
    "security",
    "Scans for security vulnerabilities in source code, and for leaked secrets in any text file.",
    (
        Skill(
            "scan for vulnerabilities",
            "Reports security flaws in the named part of the project, worst first, with file, line and what to do.",
            ("security", "vulnerabilities"),
            (
                "Run a security audit",
                "Does the payments module have any vulnerabilities?",
                "Is the login code secure?",
                "Check src/api for security issues",
                "Could an attacker exploit the upload handler?",
            ),
            input_modes=(SOURCE_CODE,),
        ),
        Skill(
            "find unsafe calls",
            "Finds injection risks, unsafe deserialisation and weak cryptography.",
            ("security", "injection"),
            (
                "Are we open to SQL injection?",
                "Look for dangerous eval, exec or shell=True calls",
                "Is pickle or yaml.load used unsafely?",
                "Any weak hashes such as MD5, or insecure randomness?",
                "Is TLS certificate verification disabled anywhere?",
                "Any XSS risk in the templates?",
            ),
        ),
        Skill(
            "find secrets",
            "Finds hard-coded passwords, API keys and tokens, and shows them masked.",
            ("security", "secrets"),
            (
                "Are there hardcoded credentials?",
                "Did anyone commit an API key?",
                "Scan the repository for leaked secrets",
                "Are any passwords or private keys exposed?",
            ),
            input_modes=("text/*", "application/json"),
        ),
    ),
)

_ANALYST = Card(
    "analyst",
    "Answers questions about the workspace's data files, runs read-only SQL on them, and does arithmetic.",
    (
        Skill(
            "answer a question about data",
            "Answers a plain question about a table: totals, counts, averages, extremes and rankings.",
            ("data",),
            (
                "Total revenue by region",
                "Top 5 customers by spend",
                "What was the average invoice amount in March?",
                "How many tickets are still open?",
                "Which product sold the most units?",
                "Median salary per department",
                "How many different suppliers are there?",
                "Count the distinct ids",
                "Count the different categories",
                "How many unique ids do we have?",
                "Monthly expenses in 2025",
                "What is the highest price?",
                "How many payments were over 100?",
            ),
            input_modes=_TABLES,
        ),
        Skill(
            "profile a data file",
            "Gives the rows, columns and summary statistics of a CSV, JSON or Parquet file.",
            ("data", "csv", "json", "parquet", "xlsx"),
            (
                "Summarise sales.csv",
                "What columns does events.parquet have?",
                "How many rows are in data/users.json?",
                "What is the average price in products.csv?",
                "What is in budget.xlsx?",
                "Are there missing values in the dataset?",
            ),
        ),
        Skill(
            "run SQL",
            "Runs a read-only SQL query as given.",
            ("data", "sql"),
            (
                "SELECT region, sum(amount) FROM 'sales.csv' GROUP BY region",
                "select count(*) from orders where status = 'open'",
                "SELECT * FROM 'logs.parquet' ORDER BY time DESC LIMIT 10",
                "WITH t AS (SELECT id, name FROM users) SELECT DISTINCT name FROM t",
                "DESCRIBE 'trips.csv'",
            ),
        ),
        Skill(
            "arithmetic",
            "Works out a numeric expression.",
            ("math",),
            ("What is 17 * 23?", "(1200 - 350) / 4", "Calculate 15% of 240", "2 + 2", "sqrt(144) + 3.5 ^ 2"),
        ),
    ),
)

CARDS: dict[str, Card] = {card.name: card for card in (_CODE, _DOCS, _SECURITY, _ANALYST)}
