"""The tools that a model agent can name. `catalog` lists them; each other file is one family."""
