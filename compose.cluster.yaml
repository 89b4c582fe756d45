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
  coordinator-1:
    <<: *moot
    command: [up, --host, 0.0.0.0, --port, '8700', --drain, '25']
    environment:
      MOOT_HOME: ./state
      MOOT_TOKEN: ${MOOT_TOKEN:?set it to a long random secret, such as the output of openssl rand -hex 32}
      MOOT_STORE: postgresql://moot@postgres:5432/moot
      PGPASSWORD: ${MOOT_POSTGRES_PASSWORD:?set it to a long random secret}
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
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
      SSL_CERT_FILE: ${SSL_CERT_FILE:+/srv/authorities.pem}
      MOOT_REGISTER_TOKEN:
      MOOT_PUBLIC_URL:
      MOOT_ALLOW_PRIVATE:
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
    volumes:
      - {type: volume, source: coordinator-1, target: /srv/moot/state}
      - {type: volume, source: tokens, target: /srv/tokens, read_only: true}
      - {type: bind, source: '${SSL_CERT_FILE:-/dev/null}', target: /srv/authorities.pem, read_only: true, bind: {create_host_path: false}}
    depends_on:
      postgres: {condition: service_healthy}
      code: {condition: service_healthy}
      docs: {condition: service_healthy}
      security: {condition: service_healthy}
      analyst: {condition: service_healthy}

  coordinator-2:
    <<: *moot
    command: [up, --host, 0.0.0.0, --port, '8700', --drain, '25']
    environment:
      MOOT_HOME: ./state
      MOOT_TOKEN: ${MOOT_TOKEN:?set it to a long random secret, such as the output of openssl rand -hex 32}
      MOOT_STORE: postgresql://moot@postgres:5432/moot
      PGPASSWORD: ${MOOT_POSTGRES_PASSWORD:?set it to a long random secret}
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
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
      SSL_CERT_FILE: ${SSL_CERT_FILE:+/srv/authorities.pem}
      MOOT_REGISTER_TOKEN:
      MOOT_PUBLIC_URL:
      MOOT_ALLOW_PRIVATE:
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
    volumes:
      - {type: volume, source: coordinator-2, target: /srv/moot/state}
      - {type: volume, source: tokens, target: /srv/tokens, read_only: true}
      - {type: bind, source: '${SSL_CERT_FILE:-/dev/null}', target: /srv/authorities.pem, read_only: true, bind: {create_host_path: false}}
    depends_on:
      postgres: {condition: service_healthy}
      code: {condition: service_healthy}
      docs: {condition: service_healthy}
      security: {condition: service_healthy}
      analyst: {condition: service_healthy}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: moot
      POSTGRES_DB: moot
      POSTGRES_PASSWORD: ${MOOT_POSTGRES_PASSWORD:?set it to a long random secret}
    volumes:
      - {type: volume, source: postgres, target: /var/lib/postgresql/data}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, moot]
      interval: 2s
      retries: 30

  proxy:
    image: nginx:1.28-alpine
    restart: unless-stopped
    stop_grace_period: 30s
    configs:
      - {source: proxy, target: /etc/nginx/conf.d/default.conf}
    ports: ["127.0.0.1:${MOOT_PORT:-8700}:8700"]
    healthcheck:
      test: [CMD, wget, -Y, off, -qO-, "http://127.0.0.1:8700/readyz"]
      interval: 10s
    depends_on:
      coordinator-1: {condition: service_healthy}
      coordinator-2: {condition: service_healthy}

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
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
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
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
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
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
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
      NO_PROXY: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${NO_PROXY:-${no_proxy:-}}
      no_proxy: localhost,127.0.0.1,host.docker.internal,proxy:8700,coordinator-1:8700,coordinator-2:8700,code:8700,docs:8700,security:8700,analyst:8700,${no_proxy:-${NO_PROXY:-}}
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
  coordinator-1:
  tokens:
  coordinator-2:
  postgres:
  code:
  code_token:
  docs:
  docs_token:
  security:
  security_token:
  analyst:
  analyst_token:

configs:
  proxy:
    content: |
      # A container that is made anew has a new address, so the names are looked up again in Docker's own DNS.
      resolver 127.0.0.11 valid=2s ipv6=off;
      upstream coordinators {
          zone coordinators 64k;
          server coordinator-1:8700 resolve fail_timeout=2s;
          server coordinator-2:8700 resolve fail_timeout=2s;
      }
      # Of the coordinators that were asked, the last is the one that is ready.
      map $$asked $$ready {
          "~([^ ]+)$$" $$1;
      }
      server {
          listen 8700;
          client_max_body_size 0;
          proxy_http_version 1.1;
          proxy_set_header Host $$http_host;
          # A request on a kept connection to a coordinator that has vanished would hang.
          proxy_set_header Connection close;
          proxy_connect_timeout 2s;
          # Each request goes once, to a coordinator that has just said that it is ready.
          location / {
              auth_request /.ready;
              auth_request_set $$asked $$upstream_addr;
              error_page 500 = @unready;
              proxy_pass http://$$ready;
              proxy_buffering off;
              proxy_request_buffering off;
              proxy_read_timeout 1h;
          }
          location = /.ready {
              internal;
              proxy_pass http://coordinators/readyz;
              proxy_pass_request_headers off;
              proxy_pass_request_body off;
              proxy_set_header Host localhost;
              proxy_set_header Content-Length "";
              proxy_read_timeout 5s;
              proxy_next_upstream error timeout http_503;
          }
          location @unready {
              types {}
              default_type application/json;
              add_header Retry-After 1 always;
              return 503 '{"error": {"code": 503, "message": "No coordinator is ready. Try again shortly."}}';
          }
      }
