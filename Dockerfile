FROM python:3.13-slim AS build
RUN python -m venv /opt/moot
ENV PATH=/opt/moot/bin:$PATH HF_HOME=/opt/models
WORKDIR /source
COPY requirements-postgres.lock .
RUN pip install --no-cache-dir --no-deps --requirement requirements-postgres.lock
COPY . .
RUN pip install --no-cache-dir --no-deps .
# With the embedding model in the image, a container needs no network to route.
RUN python -c "from moot_core.embedding import DEFAULT_MODEL, model_files; model_files.find_model(DEFAULT_MODEL)"

FROM python:3.13-slim
COPY --from=build /opt/moot /opt/moot
COPY --from=build /opt/models /opt/models
ENV PATH=/opt/moot/bin:$PATH HF_HOME=/opt/models MOOT_HOME=/srv/moot/state MOOT_TRUSTED=/srv/moot
# Not the workspace, so a moot.yaml in the mounted project is never run.
WORKDIR /srv/moot
# A new volume takes this folder's mode, so the container may run as any user who can read the workspace.
RUN useradd --uid 10001 --create-home moot && mkdir workspace && mkdir --mode 1777 state
USER 10001
EXPOSE 8700
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1:8700'); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["moot"]
CMD ["up", "--workspace", "workspace", "--host", "0.0.0.0", "--port", "8700"]
