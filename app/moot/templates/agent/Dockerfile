# Build Moot's own image first, from its checkout:
#   docker build --tag moot path/to/the/checkout
#   docker build --tag my-agent .
#   docker run --env MOOT_TOKEN --publish 127.0.0.1:8701:8700 my-agent
# Set MOOT_TOKEN to a secret. A team then names the agent as {url: "http://127.0.0.1:8701", token: "${MOOT_TOKEN}"}.
FROM moot
COPY --chown=10001 agent.py .
# Port 8700 is the one that the base image's health check asks.
CMD ["agent", "agent:count", "--host", "0.0.0.0", "--port", "8700"]
