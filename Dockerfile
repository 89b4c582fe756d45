# Any Debian image with Python will do, such as your company's own, with its authorities and package mirrors.
ARG BASE=python:3.13-slim

FROM $BASE AS build
ENV PATH=/opt/moot/bin:$PATH HF_HOME=/opt/models
RUN python -m venv /opt/moot && pip install --no-cache-dir uv==0.13.15
ENV UV_PYTHON=/opt/moot/bin/python UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /source
COPY requirements-postgres.lock .
# Nothing loads the libraries' test suites and type stubs, or the copy of ONNX Runtime that is for C programs.
RUN uv pip install --no-deps --requirement requirements-postgres.lock \
    && cd /opt/moot/lib/python3*/site-packages \
    && find . -depth \( -path '*/tests/*' -o -name tests -o -name '*.pyi' -o -name 'libonnxruntime.so.*' \) -delete
COPY . .
RUN uv pip install --no-deps --build-constraints requirements-dev.lock .
# With the embedding model in the image, a container needs no network to route.
RUN python -c "from moot_core.embedding import DEFAULT_MODEL, model_files; model_files.find_model(DEFAULT_MODEL)"

FROM $BASE
# The mounted project belongs to a user of the host, and git refuses another user's repository.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory /srv/moot/workspace \
    && git config --system --add safe.directory '/srv/moot/workspace/*'
COPY --from=build /opt/moot /opt/moot
COPY --from=build /opt/models /opt/models
ENV PATH=/opt/moot/bin:$PATH HOME=/home/moot HF_HOME=/opt/models MOOT_HOME=/srv/moot/state MOOT_TRUSTED=/srv/moot
# Not the workspace, so a moot.yaml in the mounted project is never run.
WORKDIR /srv/moot
# The container may run as any user who can read the workspace. A new volume takes the mode of `state`, and uvx
# writes in the home folder.
RUN useradd --uid 10001 moot \
    && mkdir workspace \
    && install --directory --mode 1777 state $HOME $HOME/.cache $HOME/.local $HOME/.local/share
USER 10001
EXPOSE 8700
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1:8700'); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["moot"]
CMD ["up", "--workspace", "workspace", "--host", "0.0.0.0", "--port", "8700"]
