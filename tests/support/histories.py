"""Histories of jobs, and a replay of them that shares no code or method with the product's: it counts each second."""

import csv
import heapq
import random
from typing import NamedTuple

import numpy as np

START = 1_767_225_600
HOUR, DAY = 3600, 86_400
GPU_READ_RATE = 0.16  # GB/s


class Saves(NamedTuple):
    """What each GPU is assumed to save."""

    size: int = 14  # GB
    pause: int = 60
    interval: int = HOUR
    odd_class: int = 0  # the runs of so many GPUs save another size
    odd_size: int = 14

    @property
    def settings(self):
        values = {"gpu_checkpoint_size": f"{self.size} GB", "checkpoint_pause": f"{self.pause} s"}
        values |= {"checkpoint_interval": f"{self.interval} s", "retained": 3, "gpu_read_rate": f"{GPU_READ_RATE} GB/s"}
        odd = [f"jobs.gpu-{self.odd_class}.gpu_checkpoint_size={self.odd_size} GB"] if self.odd_class else []
        return [f"jobs.*.{name}={value}" for name, value in values.items()] + odd


ONE_CHANGE = [Saves(pause=15), Saves(pause=240), Saves(pause=900), Saves(interval=900), Saves(interval=4 * HOUR)]


def public_history(path):
    """Each run as its start, seconds and GPUs."""
    with path.open() as file:
        return [tuple(int(float(cell)) for cell in row.values()) for row in csv.DictReader(file)]


def simulated_history(name):
    """Four weeks of jobs that wait their turn for 2,048 GPUs. A sweep's jobs are submitted in the same second."""
    chance, submitted = random.Random(name), []
    sweeps, large = {"sweeps": (60, 0), "large jobs": (0, 14), "both": (40, 10)}[name]
    for _ in range(3000):
        seconds = 60 + round(chance.expovariate(1 / (5 * HOUR)))
        submitted.append((chance.randrange(28 * DAY), seconds, chance.choice((1, 1, 1, 2, 4, 8, 8, 16, 32))))
    for _ in range(sweeps):
        at, gpus = chance.randrange(28 * DAY), chance.choice((1, 2, 8))
        submitted += [(at, chance.randrange(2 * HOUR, 9 * HOUR), gpus) for _ in range(chance.choice((16, 50, 100)))]
    for _ in range(large):
        submitted.append((chance.randrange(28 * DAY), chance.randrange(DAY, 3 * DAY), chance.choice((256, 512, 1024))))
    runs, running, free, now = [], [], 2048, 0
    for at, seconds, gpus in sorted(submitted):
        now = max(now, at)
        while running and (running[0][0] <= now or free < gpus):
            end, freed = heapq.heappop(running)
            now, free = max(now, end), free + freed
        free -= gpus
        heapq.heappush(running, (now + seconds, gpus))
        runs.append((now, seconds, gpus))
    return runs


def as_sacct(runs):
    rows = (
        f"{number}|COMPLETED|{START + start}|{START + start + seconds}|gres/gpu={gpus},node={-(-gpus // 8)}\n"
        for number, (start, seconds, gpus) in enumerate(runs, 1)
    )
    return "JobID|State|Start|End|AllocTRES\n" + "".join(rows)


def _busy_each_second(spans):
    starts, seconds, gpus = np.array(spans).T
    changes = np.zeros((starts + seconds).max() + 1, dtype=np.int32)
    np.add.at(changes, starts, gpus)
    np.add.at(changes, starts + seconds, -gpus)
    return np.cumsum(changes, dtype=np.int32)


def peak_reads(runs):
    return int(_busy_each_second(runs).max()) * GPU_READ_RATE


def writes_met(runs, saves):
    """In GB/s: the writes that 99.9% of saves meet at their start, the peak, and the largest single save."""
    made = [
        (at, saves.pause, gpus * (saves.odd_size if gpus == saves.odd_class else saves.size))
        for start, seconds, gpus in runs
        for at in range(start + saves.interval, start + seconds - saves.pause + 1, saves.interval)
    ]
    met = np.sort(_busy_each_second(made)[[at for at, _, _ in made]])
    sizes = (met[-(-len(met) * 999 // 1000) - 1], met[-1], max(size for _, _, size in made))
    return [int(size) / saves.pause for size in sizes]


def writes_needed(runs, saves):
    usual, _, largest = writes_met(runs, saves)
    return max(usual, largest)
