"""Compose services in the image that .ci/install.d/image has built, with their own user and capabilities."""

import os
import subprocess
from contextlib import contextmanager

import pytest

from tests.deploy.network import HOST, Network
from tests.support.programs import BUILD, ROOT, program

BUILDAH = str(ROOT / ".ci/buildah")


def buildah(*arguments):
    return subprocess.check_output([BUILDAH, *arguments], text=True).strip()


@contextmanager
def container():
    program("buildah")
    if os.geteuid() or not (BUILD / "image/built").exists():
        pytest.skip("The image is not built: `.ci/install` builds it, as root")
    name = buildah("from", "--pull-never", "moot")
    try:
        yield name
    finally:
        buildah("rm", name)


def run_command(name, argv, *, mounts=(), env=None, user=None):
    """`mounts` are a source, a target and whether it is read-only. The network is that of whoever runs this."""
    options = ["--cap-drop=ALL", "--no-hosts", *([f"--user={user}"] if user else [])]
    options += [f"--volume={source}:{target}:{'ro' if read_only else 'rw'}" for source, target, read_only in mounts]
    options += [f"--env={variable}={value}" for variable, value in (env or {}).items()]
    return [BUILDAH, "run", *options, name, "--", *map(str, argv)]


def network_of(name):
    class InTheImage(Network):
        entrypoint = "moot"

        def _inside(self, host, argv):
            if host == HOST:
                return super()._inside(host, argv)
            service, mounts = self.services[host], [(self.folder / "hosts", "/etc/hosts", True)]
            for source, target, read_only in self._mounts_of(service):
                if target == "/srv/moot/state":
                    source.chmod(0o1777)  # An engine gives a new volume the mode of the image's folder.
                mounts.append((source, target, read_only))
            command = run_command(name, argv, mounts=mounts, env=service["environment"], user=service["user"])
            return [self._ip, "netns", "exec", self._namespace[host], *command]

    return InTheImage
