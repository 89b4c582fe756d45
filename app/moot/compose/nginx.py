"""The configuration of a cluster's proxy.

Open-source nginx has no active health checks, and to pass a refused POST on to the next server could repeat its work.
So it first finds a coordinator that is ready, by a request that is safe to repeat, and then sends to that one alone.
"""

NGINX = """\
# A container that is made anew has a new address, so the names are looked up again in Docker's own DNS.
resolver 127.0.0.11 valid=2s ipv6=off;
upstream coordinators {
    zone coordinators 64k;
    server coordinator-1:8700 resolve fail_timeout=2s;
    server coordinator-2:8700 resolve fail_timeout=2s;
}
# Of the coordinators that were asked, the last is the one that is ready.
map $asked $ready {
    "~([^ ]+)$" $1;
}
server {
    listen 8700;
    client_max_body_size 0;
    proxy_http_version 1.1;
    proxy_set_header Host $http_host;
    # A request on a kept connection to a coordinator that has vanished would hang.
    proxy_set_header Connection close;
    proxy_connect_timeout 2s;
    # Each request goes once, to a coordinator that has just said that it is ready.
    location / {
        auth_request /.ready;
        auth_request_set $asked $upstream_addr;
        error_page 500 = @unready;
        proxy_pass http://$ready;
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
"""
