"""The first question that a new user asks, and a project in which it has an answer."""

QUESTION = "Are there any security vulnerabilities in our authentication module?"
FINDING = "auth/login.py:2"


def flawed_project(folder):
    (folder / "auth").mkdir(parents=True)
    (folder / "auth" / "login.py").write_text(
        "def authenticate(db, name):\n    return db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")\n"
    )
    return folder
