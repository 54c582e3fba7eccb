"""Back-fill a Prometheus on loopback with known counters, and keep its replies. Needs prometheus and promtool.

For 20 minutes, each of two nodes of `pretrain` reads 1 GB/s and writes 0.1 GB/s, and one node of `eval` reads
0.5 GB/s. The counters of n2 are reset half way.
"""

import subprocess
import tempfile
import time
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

HERE = Path(__file__).parent
ADDRESS = "127.0.0.1:19490"
START = int(time.time()) // 86_400 * 86_400 - 86_400
NODES = {"n1": ("pretrain", 1e9, 1e8), "n2": ("pretrain", 1e9, 1e8), "n3": ("eval", 5e8, 0)}
RANGE = {"start": START + 120, "end": START + 1200, "step": 60}
QUERIES = {
    "counters": ("query_range", {"query": '{__name__=~"client_.*_bytes_total"}', **RANGE}),
    "rates": ("query_range", {"query": "sum by (slurm_job) (rate(client_read_bytes_total[2m]))", **RANGE}),
    "instant": ("query", {"query": "client_read_bytes_total", "time": START + 600}),
    "error": ("query_range", {"query": "rate(", **RANGE}),
}


def samples():
    for at, way in enumerate(("read", "write")):
        yield f"# TYPE client_{way}_bytes counter"
        for node, (job, *rates) in NODES.items():
            labels = f'instance="{node}:9100",job="node",slurm_job="{job}"'
            for second in range(0, 1201, 15):
                since = second - 615 if node == "n2" and second >= 615 else second
                yield f"client_{way}_bytes_total{{{labels}}} {since * rates[at]:.0f} {START + second}"
    yield "# EOF"


def get(path):
    try:
        return build_opener(ProxyHandler({})).open(f"http://{ADDRESS}/{path}").read()
    except HTTPError as error:
        return error.read()
    except URLError:
        return b""


with tempfile.TemporaryDirectory() as folder:
    Path(folder, "samples").write_text("\n".join(samples()) + "\n")
    Path(folder, "prometheus.yml").write_text("scrape_configs: []\n")
    subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", "samples", "data"], cwd=folder, check=True)
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={ADDRESS}"]
    with subprocess.Popen(["prometheus", *options], cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            while b"is Ready" not in get("-/ready") and server.poll() is None:
                time.sleep(0.2)
            for name, (path, query) in QUERIES.items():
                (HERE / f"prometheus-{name}.json").write_bytes(get(f"api/v1/{path}?{urlencode(query)}") + b"\n")
        finally:
            server.terminate()
