"""Output in each tool's own format, for runs too large to make. It imports little, since stand-ins start it often."""

import json
import time

NOON = 1_800_014_400  # 2027-01-15 12:00 UTC
MIB = 2**20


def _stats(rate, seconds):
    moved = round(rate * seconds)
    percentiles = {"percentile": {"50.000000": 2_000_000, "99.000000": 8_000_000}} if rate else {}
    return {
        "io_bytes": moved,
        "io_kbytes": moved // 1024,
        "bw_bytes": round(rate),
        "bw": round(rate / 1024),
        "runtime": round(seconds * 1000) if rate else 0,
        "total_ios": moved // (4 * MIB),
        "lat_ns": percentiles,
    }


def fio_entry(name, options, rate, seconds, *, group=0, host=None, shared=None):
    """A group on one host, at `rate` bytes a second. As fio's client does, it lists only the first group's options."""
    every = {**(shared or {}), **options}
    reads = "read" in every["rw"]
    return {
        "jobname": name,
        "groupid": group,
        "error": 0,
        **({} if host and group else {"job options": options}),
        "read": _stats(rate * reads, seconds),
        "write": _stats(rate * (not reads), seconds),
        "job_runtime": round(seconds * 1000) * int(every.get("numjobs", 1)),
        **({"desc": every["description"]} if "description" in every else {}),
        **({"hostname": host, "port": 8765} if host else {}),
    }


def fio_json(entries, shared, at=NOON, zone=0):
    return json.dumps(
        {
            "fio version": "fio-3.33",
            "timestamp": at,
            "time": time.asctime(time.gmtime(at + zone * 3600)),
            "global options": shared,
            "client_stats" if "hostname" in entries[0] else "jobs": entries,
        },
        indent=2,
        separators=(",", " : "),
    )


def ior_text(command, nodes, tasks, size, writes, reads=(), at=NOON):
    """`size` in bytes, and the rate of each iteration in bytes a second."""
    words = command.split()
    order = "constant task offset\ntask offset         : 1" if "-C" in words else "no tasks offsets"
    stonewall = (
        f"stonewallingTime    : {words[words.index('-D') + 1]}\nstoneWallingWearOut : 0\n" if "-D" in words else ""
    )
    rows = [
        f"{access:<9} {rate / MIB:<10.2f} 1000       0.005987    65536      4096.00    "
        f"0.086919   1.00       0.10       {size / rate:<10.4f} {number}"
        for access, rates in (("write", writes), ("read", reads))
        for number, rate in enumerate(rates)
    ]
    return (
        f"""IOR-4.0.0: MPI Coordinated Test of Parallel I/O
Began               : {time.asctime(time.gmtime(at))}
Command line        : {command}
TestID              : 0
StartTime           : {time.asctime(time.gmtime(at))}

Options:
api                 : POSIX
test filename       : {words[words.index("-o") + 1]}
access              : file-per-process
ordering in a file  : sequential
ordering inter file : {order}
nodes               : {nodes}
tasks               : {tasks}
clients per node    : {tasks // nodes}
repetitions         : {max(len(writes), len(reads))}
aggregate filesize  : {size / 2**30:.2f} GiB
{stonewall}
Results:

access    bw(MiB/s)  IOPS       Latency(s)  block(KiB) xfer(KiB)  open(s)    wr/rd(s)   close(s)   total(s)   iter
------    ---------  ----       ----------  ---------- ---------  --------   --------   --------   --------   ----
"""
        + "\n".join(rows)
        + "\n"
    )


def mdtest_text(arguments, nodes, tasks, items, rates, at=NOON, iterations=1):
    """`rates` go by the rows of the summary, such as "File stat". Each phase handles `items`."""

    def table(values):
        return "\n".join(f"   {row:<22}{f'{value:>15.3f}' * 3}          0.000" for row, value in values.items())

    def clock(moment):
        return time.strftime("%m/%d/%Y %H:%M:%S", time.gmtime(moment))

    seconds = {row: items / rate for row, rate in rates.items()}
    head = "   Operation                     Max            Min           Mean        Std Dev"
    shifting = f"V-0: Rank   0 Line  2537 Shifting ranks by {tasks // nodes} for each phase.\n" * ("-N" in arguments)
    return f"""-- started at {clock(at)} --

mdtest-4.0.0 was launched with {tasks} total task(s) on {nodes} node(s)
Command line used: mdtest {" ".join(map(repr, arguments))}
{shifting}{tasks} tasks, {items} files

SUMMARY rate (in ops/sec): (of {iterations} iterations)
{head}
{table(rates)}

SUMMARY time (in ms/op): (of {iterations} iterations)
{head}
{table(seconds)}
-- finished at {clock(at + iterations * sum(seconds.values()))} --
"""


def iperf3_json(client, server, rate, seconds, *, reverse=False, extra="", at=NOON):
    """`rate` in bits a second."""
    arrived = {"start": 0, "end": seconds, "seconds": seconds, "bytes": rate * seconds / 8, "bits_per_second": rate}
    start = {
        "connected": [{"socket": 5, "local_host": client, "remote_host": server, "remote_port": 5201}],
        "version": "iperf 3.16",
        "timestamp": {"timesecs": at},
        "connecting_to": {"host": server, "port": 5201},
        "test_start": {"protocol": "TCP", "num_streams": 8, "duration": seconds, "reverse": int(reverse)},
    }
    document = {"start": start, "intervals": [], "end": {"sum_sent": arrived, "sum_received": arrived}}
    return json.dumps({**document, **({"extra_data": extra} if extra else {})}, indent=1)
