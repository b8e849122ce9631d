"""Times commands in turn, and prints how they compare."""

import os
import random
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass


@dataclass
class Figures:
    wall: float
    cpu: float
    megabytes: float
    slowest: float

    def __str__(self):
        return (f"{self.wall:8.3f} s {self.cpu:8.3f} s CPU {self.megabytes:7.1f} MB"
                f" {self.slowest:8.3f} s at worst")


def run_once(command, environment, exits):
    """GNU time measures the memory: a child of Python would start out with Python's."""
    with tempfile.NamedTemporaryFile("r") as memory, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        child = subprocess.Popen(["/usr/bin/time", "-q", "-f", "%M", "-o", memory.name, *command],
                                 env=environment, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        assert child.returncode in exits, f"{command} exited {child.returncode}: {errors.read()}"
        return Figures(wall, usage.ru_utime + usage.ru_stime, int(memory.read()) / 1024, wall)


def overall(runs):
    """Means of every run. A median or a trimmed mean would hide a stall that hits one run in ten,
    and jump between the two peaks that the API server's garbage collection gives to times."""
    return Figures(statistics.mean(run.wall for run in runs),
                   statistics.mean(run.cpu for run in runs),
                   max(run.megabytes for run in runs), max(run.slowest for run in runs))


class Stopwatch:
    def __init__(self, environment):
        self.environment = environment
        self.dice = random.Random(1)

    def measure(self, *commands, rounds=5, exits=(0,)):
        """Each round runs every command, in random order, or collections keep hitting the same."""
        runs = [[] for _ in commands]
        for _ in range(rounds):
            for index in self.dice.sample(range(len(commands)), len(commands)):
                runs[index].append(run_once(commands[index], self.environment, exits))
        return [overall(each) for each in runs]


def show(name, figures):
    print(f"  {name:<52}{figures}", flush=True)


def show_ratios(name, ours, peer_name, peer, **targets):
    """A target is the largest share of the peer's wall, cpu or megabytes that we may take."""
    show(name, ours)
    show(peer_name, peer)
    parts = []
    for figure, word in [("wall", "time"), ("cpu", "CPU"), ("megabytes", "memory")]:
        ratio = getattr(ours, figure) / getattr(peer, figure)
        part = f"{word} {ratio:.2f}x" if ratio > 0.3 else f"{word} 1/{1 / ratio:.1f}"
        if figure in targets:
            part += " (met)" if ratio <= targets[figure] else " (MISSED)"
        parts.append(part)
    print(f"    => {', '.join(parts)}\n", flush=True)
