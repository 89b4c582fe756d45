"""A compose project with no container engine: each service in a network and mount namespace of its own.

The bridge is in a namespace too, so nothing of this machine's own network is changed or can be reached.
"""

import os
import secrets
import shlex
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.processes import MOOT, PATIENCE, Process, eventually
from tests.support.programs import program

HOST = "the.host"  # Where the bridge is, and where a user's commands run. No service can have this name.
# What the image sets. Its embedding model is this machine's, if it has one.
IMAGE = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "HF_HUB_OFFLINE": "1"} | {
    name: os.environ[name] for name in ("HOME", "HF_HOME") if name in os.environ
}


@contextmanager
def network(project, folder, kind=None):
    if os.geteuid():
        pytest.skip("Only root can make network namespaces")
    with ExitStack() as stack:
        yield (kind or Network)(project, folder, stack)


class Network:
    entrypoint = MOOT

    def __init__(self, project, folder, stack):
        self.services, self.folder, self.processes = project["services"], folder, {}
        self._ip, self._stack = program("ip"), stack
        names, prefix = [HOST, *self.services], f"moot-{secrets.token_hex(4)}"
        self._number = {name: number for number, name in enumerate(names, 1)}
        self._namespace = {name: f"{prefix}-{number}" for name, number in self._number.items()}
        self.address = {name: f"192.0.2.{number}" for name, number in self._number.items()}
        hosts = [("localhost", "127.0.0.1"), *self.address.items()]
        (folder / "hosts").write_text("".join(f"{address} {name}\n" for name, address in hosts))
        for name in names:
            made = subprocess.run([self._ip, "netns", "add", self._namespace[name]], capture_output=True, text=True)
            if made.returncode:
                pytest.skip(f"This machine makes no network namespaces: {made.stderr.strip()}")
            stack.callback(self._remove, name)
            self._connect(name)

    def _in(self, name, command):
        subprocess.run([self._ip, "-netns", self._namespace[name], *command.split()], check=True)

    def _connect(self, name):
        if name == HOST:
            self._in(HOST, "link add name eth0 address 02:00:00:00:00:01 type bridge")
        else:
            port = f"port{self._number[name]}"
            self._in(
                HOST, f"link add name {port} up master eth0 type veth peer name eth0 netns {self._namespace[name]}"
            )
        self._in(name, f"address add {self.address[name]}/24 dev eth0")
        self._in(name, "link set dev eth0 up")
        self._in(name, "link set dev lo up")

    def _remove(self, name):
        for pid in subprocess.check_output([self._ip, "netns", "pids", self._namespace[name]]).split():
            with suppress(psutil.NoSuchProcess):
                psutil.Process(int(pid)).kill()
        subprocess.run([self._ip, "netns", "delete", self._namespace[name]], check=True)

    def volume(self, name):
        (folder := self.folder / "volumes" / name).mkdir(parents=True, exist_ok=True)
        return folder

    def _mounts_of(self, service):
        for mount in sorted(service["volumes"], key=lambda mount: mount["target"]):
            source = self.volume(mount["source"]) if mount["type"] == "volume" else Path(mount["source"])
            yield source, mount["target"], mount.get("read_only")

    def _inside(self, name, argv):
        """`ip netns exec` makes a mount namespace too, so these mounts are seen by that command alone."""
        service, mounts = self.services.get(name, {}), [(self.folder / "hosts", "/etc/hosts", False)]
        home = service.get("working_dir", "/")
        if "volumes" in service and name != "postgres":
            root = self.folder / "roots" / name
            (root / "moot/workspace").mkdir(parents=True, exist_ok=True)
            mounts.append((root, "/srv", False))
            for source, target, read_only in self._mounts_of(service):
                # As an engine does, this makes the mount point in the innermost folder that is mounted around it.
                around = [(outer, at) for outer, at, _ in mounts if Path(at) in Path(target).parents]
                outer, at = around[-1]
                place = outer / Path(target).relative_to(at)
                place.parent.mkdir(parents=True, exist_ok=True)
                if not place.exists():
                    place.mkdir() if source.is_dir() else place.touch()
                mounts.append((source, target, read_only))
        steps = [["mount", "--bind", "-r" if ro else "-w", str(source), target] for source, target, ro in mounts]
        script = " && ".join(map(shlex.join, [*steps, ["cd", home], ["exec", *map(str, argv)]]))
        return [self._ip, "netns", "exec", self._namespace[name], "sh", "-c", script]

    def run(self, name, *argv, env=None):
        """As `docker compose exec` does."""
        env = IMAGE | self.services.get(name, {}).get("environment", {}) | (env or {})
        return subprocess.run(self._inside(name, argv), env=env, capture_output=True, text=True, timeout=2 * PATIENCE)

    def start(self, name, *argv, env=None):
        """By default, the service's own command."""
        service = self.services.get(name, {})
        env = IMAGE | service.get("environment", {}) | (env or {})
        process = Process(
            self._inside(name, argv or [self.entrypoint, *service["command"]]), env=env, stdout=subprocess.PIPE
        )
        self._stack.callback(process.close)
        return process

    def is_healthy(self, name):
        form, *argv = self.services[name]["healthcheck"]["test"]
        assert form == "CMD"
        return self.run(name, *argv).returncode == 0

    def up(self, *names):
        """Each after those that it depends on."""
        names = [name for name in names if name not in self.processes]
        if needed := [other for name in names for other in self.services[name].get("depends_on", ())]:
            self.up(*dict.fromkeys(needed))
        for name in [name for name in names if self.services[name].get("entrypoint")]:  # It runs once, to its end.
            done = self.run(name, *self.services[name]["entrypoint"], *self.services[name]["command"])
            assert done.returncode == 0, done.stderr
            self.processes[name] = done
            names.remove(name)
        self.processes |= {name: self.start(name) for name in names}
        for name in names:
            self.processes[name].says("is up at")
            eventually(lambda name=name: self.is_healthy(name), f"{name} to be healthy")

    def cut(self, name):
        """Its packets vanish, and neither end is told."""
        self._in(HOST, f"link set dev port{self._number[name]} nomaster")

    def heal(self, name):
        self._in(HOST, f"link set dev port{self._number[name]} master eth0")

    def forget(self, name, other):
        """This end gives up its connections to the other."""
        ss, which = [program("ss"), "-N", self._namespace[name], "-Htn"], ["state", "established", "dst"]
        which.append(self.address[other])
        assert subprocess.check_output([*ss, *which])
        subprocess.check_output([*ss, "--kill", *which])
        if subprocess.check_output([*ss, *which]):
            pytest.skip("This kernel cannot close a socket from outside (CONFIG_INET_DIAG_DESTROY)")
