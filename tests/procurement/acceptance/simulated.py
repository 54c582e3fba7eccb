"""Runs a kit's own run.sh against stand-ins for the tools."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.office import require
from workbook.procurement.kit.package import make_kit, write_kit

# An inventory with every kind of test.
# By hand: reads 6 + 1 of ageing + 5 of restore = 12 GB/s; writes 600 GB / 60 s + 300 GB / 100 s = 13 GB/s.
EVERYTHING = {
    "jobs": [
        {
            "name": "big", "nodes": 2, "readers": 6, "writers": 20, "read_rate": "6 GB/s", "sample_size": "400 kB",
            "open_rate": "4000 /s", "stat_rate": "4000 /s", "create_rate": "1000 /s", "rename_rate": "500 /s",
            "delete_rate": "500 /s", "file_count": 1_000_000, "batch_latency_p99": "50 ms",
            "checkpoint_size": "600 GB", "checkpoint_interval": "600 s", "checkpoint_pause": "60 s", "retained": 2,
            "nearline_until": "1 h",
        },
        {
            "name": "small", "nodes": 1, "checkpoint_size": "300 GB", "checkpoint_mode": "async", "retained": 2,
            "checkpoint_interval": "600 s", "snapshot_pause": "5 s", "drain_window": "100 s", "shard_size": "10 GB",
        },
    ],
    "data": [{"name": "corpus", "size": "100 TB"}, {"name": "old", "size": "10 TB", "tier": "archive"}],
    "site": {"node_memory": "500 GB", "uplink_speed": "100 Gb/s"},
    "recovery": [
        {"name": "all", "rto": "600 s", "restore_rate": "5 GB/s"},
        {"name": "node", "jobs": ["big"], "scope": "node", "rto": "600 s", "restore_rate": "2 GB/s"},
        {"name": "peer", "jobs": ["big"], "scope": "node", "rto": "60 s", "restore_rate": "6 GB/s",
         "restore_from": "peer"},
    ],
}  # fmt: skip

STAND_IN = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("stand_in.py"))])
_PROGRAMS = {
    "fio": f'[ "$1" != --version ] || exec echo fio-3.33; exec {STAND_IN} fio "$@"',
    "mpirun": f'[ "$1" != --version ] || exec echo "mpirun (Open MPI) 4.1.4"; exec {STAND_IN} mpirun "$@"',
    "ssh": f'exec {STAND_IN} ssh "$@"',
    **dict.fromkeys(("ior", "mdtest", "sleep"), "exit 0"),
    "df": f"exec {STAND_IN} df",
}


def after_the_trial(program):
    """A fio that passes the trial before the tests, and then is this program."""
    return f'case "$*" in --version | */.trial/*) {_PROGRAMS["fio"]} ;; esac; {program}'


def kit_of(evaluation, scale=1, named=True):
    return make_kit(evaluation, scale, named)


def needs_linux():
    require(sys.platform == "linux" and shutil.which("bash"), "Linux with bash")


def run_simulated(evaluation, folder, storage, clients, *arguments, programs=None, named=True):
    """Returns the finished process. Results are in folder/results."""
    needs_linux()
    write_kit(kit_of(evaluation, named=named), folder / "kit")
    for name in ("bin", "storage"):
        (folder / name).mkdir(exist_ok=True)
    for name, body in (_PROGRAMS | (programs or {})).items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / "bin" / name).chmod(0o755)
    (folder / "clock").touch()
    for name in ("client", "server"):
        (folder / f"{name}s.txt").write_text("".join(f"{name}{n}.invalid\n" for n in range(clients)))
    environment = {
        "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "STORAGE": json.dumps({**storage, "clock": str(folder / "clock"), "root": str(folder / "storage")}),
    }
    command = ["kit/run.sh", "--dir", "storage", "--hosts", "clients.txt", "--servers", "servers.txt", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
