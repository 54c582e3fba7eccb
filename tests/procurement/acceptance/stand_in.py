"""Stands in for fio, mpirun, ssh and df, so that a full-scale kit runs in seconds.

It moves no data and opens no socket. It answers what it is really asked, at the rates and within the capacity of the
storage that $STORAGE describes.
"""

import json
import os
import sys
import time

from tool_output import NOON, fio_entry, fio_json, ior_text, iperf3_json, mdtest_text

STORAGE = json.loads(os.environ["STORAGE"])
LAUNCH_SECONDS = 5


def clock():
    """Only mdtest moves it: each launch adds a line."""
    with open(STORAGE["clock"]) as file:
        return NOON + sum(map(int, file.read().split()))


def after(words, option):
    return words[words.index(option) + 1]


def sections(path):
    found = {}
    with open(path) as file:
        for line in file.read().splitlines():
            if line.startswith("["):
                options = found[line.strip("[]")] = {}
            elif line and not line.startswith(";"):
                assert "${" not in line, line
                options.update([line.split("=", 1)])
    return found.pop("global"), found


def free_bytes():
    paths = [os.path.join(folder, "used") for folder, _, names in os.walk(STORAGE["root"]) if "used" in names]
    used = 0
    for path in paths:
        with open(path) as file:
            used += sum(map(int, file.read().split()))
    return int(STORAGE.get("capacity", 10**18)) - used


def take_space(folder, size):
    """A file in the folder counts what was written there, so the space is free again when the folder is removed."""
    with open(os.path.join(folder, "used"), "a") as file:
        print(size, file=file)


def df(_):
    return f"heading\nstorage 0 0 {free_bytes() // 1024} 0% /"


def fio(words):
    hosts = [word.removeprefix("--client=") for word in words if word.startswith("--client=")]
    entries, began = [], clock()
    for host, path in zip(hosts, (word for word in words if word.endswith(".fio")), strict=True):
        shared, jobs = sections(path)
        for group, (name, options) in enumerate(jobs.items()):
            every = shared | options
            processes = int(every["numjobs"])
            size = processes * int(every["nrfiles"]) * (int(every["filesize"]) - int(every.get("offset", 0)))
            if every["rw"] == "write":
                take_space(every["directory"], size)
            rate = STORAGE.get("read" if "read" in every["rw"] else "write", 1e9) / len(hosts)
            rate *= STORAGE.get("when_mixed", 1) if len(jobs) > 1 else 1
            rate = min(rate, int(every["rate"]) * processes) if "rate" in every else rate
            seconds = int(every.get("runtime", 0)) or size / rate
            entries.append(fio_entry(name, options, rate, seconds, group=group, host=host, shared=shared))
    if free_bytes() < 0:
        sys.exit("No space left on device")
    give_up = time.monotonic() + 60
    while "new_group" in shared and "metadata" in STORAGE and clock() < began + seconds and time.monotonic() < give_up:
        time.sleep(0.005)
    return fio_json(entries, shared, began)


def mpirun(words):
    with open(after(words, "-hostfile")) as file:
        slots = [int(line.split(" slots=")[1]) for line in file]
    nodes, tasks = len(slots), int(after(words, "-np"))
    assert sum(slots) == tasks
    program, *arguments = words[words.index("TZ=UTC") + 1 :]
    if program == "sh":
        return ""
    if program == "ior":
        size, runs = int(after(arguments, "-b")) * tasks, int(after(arguments, "-i"))
        assert size <= free_bytes()
        rates = ([STORAGE[way]] * runs for way in ("write", "read"))
        return ior_text(" ".join([program, *arguments]), nodes, tasks, size, *rates, at=clock())
    rows = ["File creation", "File stat", "File read", "File removal"] + ["Directory rename"] * ("-F" not in arguments)
    rate, items, began = STORAGE["metadata"], int(after(arguments, "-n")) * tasks, clock()
    items = min(items, int(after(arguments, "-W")) * rate) if "-W" in arguments else items
    with open(STORAGE["clock"], "a") as file:
        print(len(rows) * items // rate + LAUNCH_SECONDS, file=file)
    return mdtest_text(arguments, nodes, tasks, items, dict.fromkeys(rows, rate), began)


def ssh(words):
    host, rate = words[words.index("iperf3") - 1], STORAGE["network_each"]
    seconds, extra = int(after(words, "--time")), after(words, "--extra-data")
    return iperf3_json(host, after(words, "--client"), rate, seconds, reverse="--reverse" in words, extra=extra)


if __name__ == "__main__":
    print({"fio": fio, "mpirun": mpirun, "ssh": ssh, "df": df}[sys.argv[1]](sys.argv[2:]))
