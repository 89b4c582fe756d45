from tests.support.openai_server import in_process, model  # noqa: F401
