# Written by `moot compose`. Put your own changes in compose.override.yaml, so that it can be written again.
name: moot

x-moot: &moot
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  user: ${MOOT_USER:-10001}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  extra_hosts: ["host.docker.internal:host-gateway"]
  working_dir: /srv/moot
  healthcheck:
    test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1:8700'); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
    interval: 10s
    timeout: 5s
    start_period: 60s

services:
  coordinator:
    <<: *moot
    command: [up, --host, 0.0.0.0, --port, '8700', --drain, '25']
    environment:
      MOOT_HOME: ./state
      MOOT_TOKEN: ${MOOT_TOKEN:?set it to a long random secret, such as the output of openssl rand -hex 32}
      MOOT_AGENT_TOKENS: /srv/tokens/all
      MOOT_AGENT_URLS: |
        code=http://code:8700
        docs=http://docs:8700
        security=http://security:8700
        analyst=http://analyst:8700
      HTTPS_PROXY:
      https_proxy:
      HTTP_PROXY:
      http_proxy:
      ALL_PROXY:
      all_proxy:
      MOOT_PROXY_GUARDS:
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
      SSL_CERT_FILE: ${SSL_CERT_FILE:+/srv/authorities.pem}
      MOOT_REGISTER_TOKEN:
      MOOT_PUBLIC_URL:
      MOOT_ALLOW_PRIVATE:
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
    volumes:
      - {type: volume, source: coordinator, target: /srv/moot/state}
      - {type: volume, source: tokens, target: /srv/tokens, read_only: true}
      - {type: bind, source: '${SSL_CERT_FILE:-/dev/null}', target: /srv/authorities.pem, read_only: true, bind: {create_host_path: false}}
    depends_on:
      code: {condition: service_healthy}
      docs: {condition: service_healthy}
      security: {condition: service_healthy}
      analyst: {condition: service_healthy}
    ports: ["127.0.0.1:${MOOT_PORT:-8700}:8700"]

  code:
    <<: *moot
    command: [agent, code, --workspace, workspace, --token-file, /srv/tokens/own, --host, 0.0.0.0, --port, '8700']
    environment:
      MOOT_HOME: ./state
      HTTPS_PROXY:
      https_proxy:
      HTTP_PROXY:
      http_proxy:
      ALL_PROXY:
      all_proxy:
      MOOT_PROXY_GUARDS:
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
      SSL_CERT_FILE: ${SSL_CERT_FILE:+/srv/authorities.pem}
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
    volumes:
      - {type: volume, source: code, target: /srv/moot/state}
      - {type: bind, source: '${MOOT_WORKSPACE:-.}', target: /srv/moot/workspace, read_only: true, bind: {create_host_path: false}}
      - {type: volume, source: code_token, target: /srv/tokens, read_only: true}
      - {type: bind, source: '${SSL_CERT_FILE:-/dev/null}', target: /srv/authorities.pem, read_only: true, bind: {create_host_path: false}}
    depends_on:
      tokens: {condition: service_completed_successfully}

  docs:
    <<: *moot
    command: [agent, docs, --workspace, workspace, --token-file, /srv/tokens/own, --host, 0.0.0.0, --port, '8700']
    environment:
      MOOT_HOME: ./state
      HTTPS_PROXY:
      https_proxy:
      HTTP_PROXY:
      http_proxy:
      ALL_PROXY:
      all_proxy:
      MOOT_PROXY_GUARDS:
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
      SSL_CERT_FILE: ${SSL_CERT_FILE:+/srv/authorities.pem}
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
    volumes:
      - {type: volume, source: docs, target: /srv/moot/state}
      - {type: bind, source: '${MOOT_WORKSPACE:-.}', target: /srv/moot/workspace, read_only: true, bind: {create_host_path: false}}
      - {type: volume, source: docs_token, target: /srv/tokens, read_only: true}
      - {type: bind, source: '${SSL_CERT_FILE:-/dev/null}', target: /srv/authorities.pem, read_only: true, bind: {create_host_path: false}}
    depends_on:
      tokens: {condition: service_completed_successfully}

  security:
    <<: *moot
    command: [agent, security, --workspace, workspace, --token-file, /srv/tokens/own, --host, 0.0.0.0, --port, '8700']
    environment:
      MOOT_HOME: ./state
      HTTPS_PROXY:
      https_proxy:
      HTTP_PROXY:
      http_proxy:
      ALL_PROXY:
      all_proxy:
      MOOT_PROXY_GUARDS:
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
      SSL_CERT_FILE: ${SSL_CERT_FILE:+/srv/authorities.pem}
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
    volumes:
      - {type: volume, source: security, target: /srv/moot/state}
      - {type: bind, source: '${MOOT_WORKSPACE:-.}', target: /srv/moot/workspace, read_only: true, bind: {create_host_path: false}}
      - {type: volume, source: security_token, target: /srv/tokens, read_only: true}
      - {type: bind, source: '${SSL_CERT_FILE:-/dev/null}', target: /srv/authorities.pem, read_only: true, bind: {create_host_path: false}}
    depends_on:
      tokens: {condition: service_completed_successfully}

  analyst:
    <<: *moot
    command: [agent, analyst, --workspace, workspace, --token-file, /srv/tokens/own, --host, 0.0.0.0, --port, '8700']
    environment:
      MOOT_HOME: ./state
      HTTPS_PROXY:
      https_proxy:
      HTTP_PROXY:
      http_proxy:
      ALL_PROXY:
      all_proxy:
      MOOT_PROXY_GUARDS:
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,coordinator:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
      SSL_CERT_FILE: ${SSL_CERT_FILE:+/srv/authorities.pem}
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
    volumes:
      - {type: volume, source: analyst, target: /srv/moot/state}
      - {type: bind, source: '${MOOT_WORKSPACE:-.}', target: /srv/moot/workspace, read_only: true, bind: {create_host_path: false}}
      - {type: volume, source: analyst_token, target: /srv/tokens, read_only: true}
      - {type: bind, source: '${SSL_CERT_FILE:-/dev/null}', target: /srv/authorities.pem, read_only: true, bind: {create_host_path: false}}
    depends_on:
      tokens: {condition: service_completed_successfully}

  tokens:
    build: .
    user: '0'
    cap_drop: [ALL]
    network_mode: none
    healthcheck:
      disable: true
    entrypoint: [sh, -ec]
    command:
      - |
        cd /srv/agents
        for name in *; do
          test -s $$name/own || python -c 'import secrets; print(secrets.token_hex(32))' > $$name/own
          echo $$name=$$(cat $$name/own)
        done > /srv/tokens/new
        mv /srv/tokens/new /srv/tokens/all
    volumes:
      - {type: volume, source: tokens, target: /srv/tokens}
      - {type: volume, source: code_token, target: /srv/agents/code}
      - {type: volume, source: docs_token, target: /srv/agents/docs}
      - {type: volume, source: security_token, target: /srv/agents/security}
      - {type: volume, source: analyst_token, target: /srv/agents/analyst}

volumes:
  coordinator:
  tokens:
  code:
  code_token:
  docs:
  docs_token:
  security:
  security_token:
  analyst:
  analyst_token:
