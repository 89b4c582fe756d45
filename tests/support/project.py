"""A small repository to ask the built-in agents about."""

QUESTION = "Are there any security vulnerabilities in our authentication module?"

FILES = {
    "shop/auth.py": """
        import hashlib


        def check_password(db, user, password):
            row = db.execute(f"SELECT hash FROM users WHERE name = '{user}'").fetchone()
            return row[0] == hashlib.md5(password.encode()).hexdigest()
        """,
    "shop/cart.py": """
        def totalPrice(items):
            return eval("+".join(items))
        """,
    "README.md": """
        # Shop

        ## Installing

        Install the shop with `make install`, then start it with `make serve`.
        """,
    "sales.csv": "region,revenue\nnorth,10\nsouth,32\n",
}


def write_project(moot):
    for name, text in FILES.items():
        moot.write(name, text)
