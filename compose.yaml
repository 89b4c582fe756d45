# The coordinator and the four built-in agents, each in its own container. See docs/containers.md.
name: moot

x-service: &service
  build: .
  init: true
  restart: unless-stopped
  user: ${MOOT_USER:-10001}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  working_dir: /srv/moot
  environment:
    MOOT_HOME: ./state
    MOOT_TOKEN: ${MOOT_TOKEN:?set it to a long random secret, such as the output of openssl rand -hex 32}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - >-
        import http.client as h; c = h.HTTPConnection('127.0.0.1:8700');
        c.request('GET', '/healthz'); assert c.getresponse().status == 200
    interval: 10s
    timeout: 5s
    start_period: 60s

x-workspace: &workspace
  type: bind
  source: ${MOOT_WORKSPACE:-.}
  target: /srv/moot/workspace
  read_only: true
  bind: {create_host_path: false}  # A mistyped path is an error, not an empty project.

services:
  coordinator:
    <<: *service
    command: [up, --team, moot.yaml, --host, 0.0.0.0, --port, "8700"]
    ports: ["127.0.0.1:${MOOT_PORT:-8700}:8700"]
    volumes: ["./deploy/moot.yaml:/srv/moot/moot.yaml:ro", "coordinator:/srv/moot/state"]
    depends_on:
      code: {condition: service_healthy}
      docs: {condition: service_healthy}
      security: {condition: service_healthy}
      analyst: {condition: service_healthy}

  code:
    <<: *service
    command: [agent, code, --workspace, workspace, --host, 0.0.0.0, --port, "8700"]
    volumes: [*workspace, "code:/srv/moot/state"]

  docs:
    <<: *service
    command: [agent, docs, --workspace, workspace, --host, 0.0.0.0, --port, "8700"]
    volumes: [*workspace, "docs:/srv/moot/state"]

  security:
    <<: *service
    command: [agent, security, --workspace, workspace, --host, 0.0.0.0, --port, "8700"]
    volumes: [*workspace, "security:/srv/moot/state"]

  analyst:
    <<: *service
    command: [agent, analyst, --workspace, workspace, --host, 0.0.0.0, --port, "8700"]
    volumes: [*workspace, "analyst:/srv/moot/state"]

volumes:
  coordinator:
  code:
  docs:
  security:
  analyst:
