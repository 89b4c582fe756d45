"""A real nginx that keeps all its files in one folder."""

import os
import re

from tests.support.programs import ROOT, program


def servers_in_the_manual():
    return re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[1]


def nginx_command(servers, folder):
    """`servers` is what a file in conf.d would hold."""
    temporary = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    user = "" if os.geteuid() else "user root root;"  # Its default is a group that Debian lacks.
    (folder / "nginx.conf").write_text(
        f"{user} daemon off; master_process off; pid {folder}/pid; error_log stderr info; events {{}}\n"
        f"http {{ access_log off; {temporary}\n{servers}}}\n"
    )
    return [program("nginx"), "-e", "stderr", "-c", str(folder / "nginx.conf")]
