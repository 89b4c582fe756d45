from tests.protocol.client.conftest import fake  # noqa: F401
from tests.support.openai_server import in_process, model  # noqa: F401
