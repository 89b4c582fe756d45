"""The locks need no compiler on the machines that docs/compatibility.md lists. Nothing is installed or run."""

import os
import sys
from dataclasses import dataclass

import pytest
from packaging.requirements import Requirement

from tests.support.programs import ROOT
from tests.support.uv import uv

PYTHONS = ("3.11", "3.12", "3.13", "3.14")


@dataclass(frozen=True)
class Machine:
    chip: str
    macos: int | None = None

    def __str__(self):
        return f"macos{self.macos}-{self.chip}" if self.macos else f"linux-{self.chip}"

    def markers(self, python):
        system, release, version = "Linux", "6.8.0-52-generic", "#53-Ubuntu SMP PREEMPT_DYNAMIC"
        if self.macos:
            release = f"{25 if self.macos == 26 else self.macos + 9}.6.0"
            system, version = "Darwin", f"Darwin Kernel Version {release}: root:xnu/RELEASE_{self.chip.upper()}"
        return {
            "sys_platform": system.lower(),
            "platform_system": system,
            "platform_machine": self.chip,
            "platform_release": release,
            "platform_version": version,
            "python_version": python,
            "python_full_version": f"{python}.0",
        }

    def needs(self, python):
        """uv would give every machine an empty `platform_version`, so the markers are decided here."""
        lines = [line for lock in ("requirements-dev.lock", ".ci/grpc.lock") for line in lines_of(lock)]
        pins = [pin for pin in map(Requirement, lines) if not pin.marker or pin.marker.evaluate(self.markers(python))]
        return {f"{pin.name}{pin.specifier}" for pin in pins}

    def find_wheels(self, pins, python, folder):
        chip = self.chip.replace("arm64", "aarch64")
        platform = f"{chip}-apple-darwin" if self.macos else f"{chip}-manylinux_2_28"
        target = ("--python-platform", platform, "--python-version", python, "--python", sys.executable)
        env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{self.macos or 11}.0"}
        wheels_only = ("--no-deps", "--only-binary", ":all:")
        uv("pip", "compile", "-", *wheels_only, *target, input="\n".join(pins), env=env, cwd=folder)


def lines_of(lock):
    return [line for line in (ROOT / lock).read_text().splitlines() if not line.startswith("#")]


def onnxruntime_in(pins):
    return [pin for pin in pins if pin.startswith("onnxruntime==")]


# A wheel for one macOS fits all later ones, so these are the oldest of each set of packages.
OLDEST = [Machine("x86_64", 11), Machine("arm64", 11), Machine("arm64", 14), Machine("aarch64"), Machine("x86_64")]


@pytest.mark.slow
@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("machine", OLDEST, ids=str)
def test_every_locked_package_has_a_wheel(machine, python, tmp_path):
    machine.find_wheels(machine.needs(python), python, tmp_path)


@pytest.mark.parametrize("macos", [12, 13, 14, 15, 26])
def test_a_later_macos_needs_the_same_packages(macos):
    assert Machine("x86_64", macos).needs("3.12") == Machine("x86_64", 11).needs("3.12")
    assert Machine("arm64", macos).needs("3.12") == Machine("arm64", 11 if macos < 14 else 14).needs("3.12")


@pytest.mark.slow
def test_onnxruntime_is_left_out_only_where_it_has_no_wheel(tmp_path):
    assert [bool(onnxruntime_in(machine.needs("3.12"))) for machine in OLDEST] == [False, False, True, True, True]
    pin = onnxruntime_in(Machine("x86_64").needs("3.12"))
    for machine in (Machine("x86_64", 26), Machine("arm64", 13)):
        with pytest.raises(AssertionError, match="no wheels with a matching platform tag"):
            machine.find_wheels(pin, "3.12", tmp_path)
