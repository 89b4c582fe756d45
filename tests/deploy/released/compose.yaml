# Written by `moot compose`. Put your own changes in compose.override.yaml, so that it can be written again.
name: moot

x-moot: &moot
  image: ${MOOT_IMAGE:-moot}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  user: ${MOOT_USER:-10001}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  extra_hosts: ["host.docker.internal:host-gateway"]
  working_dir: /srv/moot
  healthcheck:
    test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1:8700'); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
    interval: 10s
    timeout: 5s
    start_period: 60s

services:
  coordinator:
    <<: *moot
    profiles: ['', single]
    command: [up, --team, team/moot.yaml, --host, 0.0.0.0, --port, '8700', --drain, '25']
    environment:
      MOOT_HOME: ./state
      MOOT_TOKEN: ${MOOT_TOKEN:?set it to a long random secret, such as the output of openssl rand -hex 32}
      MOOT_AGENT_TOKEN: ${MOOT_AGENT_TOKEN:?set it to a long random secret that no caller has}
      MOOT_AGENT_URLS: |
        greeter=http://greeter:8700
        security=http://security:8700
      MOOT_REGISTER_TOKEN:
      MOOT_PUBLIC_URL:
      MOOT_ALLOW_PRIVATE:
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      GREETING: withheld-GREETING
    volumes:
      - {type: volume, source: coordinator, target: /srv/moot/state}
      - {type: bind, source: ./moot.yaml, target: /srv/moot/team/moot.yaml, read_only: true, bind: {create_host_path: false}}
    depends_on:
      greeter: {condition: service_healthy}
      security: {condition: service_healthy}
    ports: ["127.0.0.1:${MOOT_PORT:-8700}:8700"]

  greeter:
    <<: *moot
    command: [agent, greeter, --team, team/moot.yaml, --workspace, workspace, --host, 0.0.0.0, --port, '8700']
    environment:
      MOOT_HOME: ./state
      MOOT_TOKEN: ${MOOT_AGENT_TOKEN:?set it to a long random secret that no caller has}
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      GREETING: ${GREETING?the team file needs it}
    volumes:
      - {type: volume, source: greeter, target: /srv/moot/state}
      - {type: bind, source: '${MOOT_WORKSPACE:-.}', target: /srv/moot/workspace, read_only: false, bind: {create_host_path: false}}
      - {type: bind, source: ./moot.yaml, target: /srv/moot/team/moot.yaml, read_only: true, bind: {create_host_path: false}}
      - {type: bind, source: ./greet.sh, target: /srv/moot/team/greet.sh, read_only: true, bind: {create_host_path: false}}

  security:
    <<: *moot
    command: [agent, security, --team, team/moot.yaml, --workspace, workspace, --host, 0.0.0.0, --port, '8700']
    environment:
      MOOT_HOME: ./state
      MOOT_TOKEN: ${MOOT_AGENT_TOKEN:?set it to a long random secret that no caller has}
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      GREETING: withheld-GREETING
    volumes:
      - {type: volume, source: security, target: /srv/moot/state}
      - {type: bind, source: '${MOOT_WORKSPACE:-.}', target: /srv/moot/workspace, read_only: true, bind: {create_host_path: false}}
      - {type: bind, source: ./moot.yaml, target: /srv/moot/team/moot.yaml, read_only: true, bind: {create_host_path: false}}

  coordinator-1:
    <<: *moot
    profiles: [cluster]
    command: [up, --team, team/moot.yaml, --host, 0.0.0.0, --port, '8700', --drain, '25']
    environment:
      MOOT_HOME: ./state
      MOOT_TOKEN: ${MOOT_TOKEN:?set it to a long random secret, such as the output of openssl rand -hex 32}
      MOOT_STORE: postgresql://moot@postgres:5432/moot
      PGPASSWORD: ${MOOT_POSTGRES_PASSWORD:-}
      MOOT_AGENT_TOKEN: ${MOOT_AGENT_TOKEN:?set it to a long random secret that no caller has}
      MOOT_AGENT_URLS: |
        greeter=http://greeter:8700
        security=http://security:8700
      MOOT_REGISTER_TOKEN:
      MOOT_PUBLIC_URL:
      MOOT_ALLOW_PRIVATE:
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      GREETING: withheld-GREETING
    volumes:
      - {type: volume, source: coordinator-1, target: /srv/moot/state}
      - {type: bind, source: ./moot.yaml, target: /srv/moot/team/moot.yaml, read_only: true, bind: {create_host_path: false}}
    depends_on:
      postgres: {condition: service_healthy}
      greeter: {condition: service_healthy}
      security: {condition: service_healthy}

  coordinator-2:
    <<: *moot
    profiles: [cluster]
    command: [up, --team, team/moot.yaml, --host, 0.0.0.0, --port, '8700', --drain, '25']
    environment:
      MOOT_HOME: ./state
      MOOT_TOKEN: ${MOOT_TOKEN:?set it to a long random secret, such as the output of openssl rand -hex 32}
      MOOT_STORE: postgresql://moot@postgres:5432/moot
      PGPASSWORD: ${MOOT_POSTGRES_PASSWORD:-}
      MOOT_AGENT_TOKEN: ${MOOT_AGENT_TOKEN:?set it to a long random secret that no caller has}
      MOOT_AGENT_URLS: |
        greeter=http://greeter:8700
        security=http://security:8700
      MOOT_REGISTER_TOKEN:
      MOOT_PUBLIC_URL:
      MOOT_ALLOW_PRIVATE:
      MOOT_LOG_FORMAT:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      GREETING: withheld-GREETING
    volumes:
      - {type: volume, source: coordinator-2, target: /srv/moot/state}
      - {type: bind, source: ./moot.yaml, target: /srv/moot/team/moot.yaml, read_only: true, bind: {create_host_path: false}}
    depends_on:
      postgres: {condition: service_healthy}
      greeter: {condition: service_healthy}
      security: {condition: service_healthy}

  postgres:
    profiles: [cluster]
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: moot
      POSTGRES_DB: moot
      POSTGRES_PASSWORD: ${MOOT_POSTGRES_PASSWORD:-}
    volumes:
      - {type: volume, source: postgres, target: /var/lib/postgresql/data}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, moot]
      interval: 2s
      retries: 30

  proxy:
    profiles: [cluster]
    image: nginx:1.28-alpine
    restart: unless-stopped
    stop_grace_period: 30s
    configs:
      - {source: proxy, target: /etc/nginx/conf.d/default.conf}
    ports: ["127.0.0.1:${MOOT_PORT:-8700}:8700"]
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8700/healthz"]
      interval: 10s
    depends_on:
      coordinator-1: {condition: service_healthy}
      coordinator-2: {condition: service_healthy}

volumes:
  coordinator:
  greeter:
  security:
  coordinator-1:
  coordinator-2:
  postgres:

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
      server {
          listen 8700;
          client_max_body_size 0;
          location / {
              proxy_pass http://coordinators;
              proxy_http_version 1.1;
              proxy_set_header Host $$http_host;
              # A request on a kept connection to a coordinator that has vanished would hang, and not go to the other.
              proxy_set_header Connection close;
              proxy_buffering off;
              proxy_request_buffering off;
              proxy_connect_timeout 2s;
              proxy_read_timeout 1h;
          }
      }
