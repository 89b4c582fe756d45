"""Measures a cluster: what faults lose or repeat, how soon runs are taken up, and what runs cost.

    python -m benchmarks.cluster [faults|takeover|cost|admission]

It starts a PostgreSQL of its own, which `.ci/install` provides.
"""

import argparse
import sys
from contextlib import closing

import uvloop

from benchmarks.cluster import admission, cost, faults, takeover
from benchmarks.support import scratch
from tests.support.postgres import Server

PARTS = {"faults": faults.measure, "takeover": takeover.measure, "cost": cost.measure, "admission": admission.measure}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", nargs="?", choices=PARTS)
    wanted = parser.parse_args().part
    with scratch() as folder, closing(Server("shared_preload_libraries='pg_stat_statements'")) as database:
        passed = [uvloop.run(PARTS[name](folder, database)) for name in ([wanted] if wanted else PARTS)]
    sys.exit(not all(passed))
