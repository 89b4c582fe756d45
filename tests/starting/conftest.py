from tests.support.openai_server import in_process  # noqa: F401
