"""What the benchmarks share. Each measures ibccsweep and a peer in the same run."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parent.parent
IBCCSWEEP = PROJECT / "build" / "bin" / "ibccsweep"
os.environ["PATH"] += f":/usr/sbin:{PROJECT / 'build' / 'libexec' / 'ibccsweep'}"

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # user and system, with all children


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Command, directory: Path) -> Cost:
    """Runs a command to its end. Its messages go to a file, as they would in a batch job."""
    with (directory / "messages").open("w+") as messages:
        cpu, start = children_cpu(), time.perf_counter()
        status = subprocess.call(command, cwd=directory, stdout=messages, stderr=messages)
        cost = Cost(time.perf_counter() - start, children_cpu() - cpu)
        if status != 0:
            messages.seek(0)
            sys.exit(f"{command[0]} exited with {status}:\n{messages.read()[-2000:]}")
    return cost


def export(results: Path) -> list[dict[str, Any]]:
    """The trials of a results directory."""
    trials: list[dict[str, Any]] = json.loads(subprocess.check_output([IBCCSWEEP, "export", results, "--format=json"], stderr=subprocess.DEVNULL))
    return trials


class Scorecard:
    """Prints each figure beside its target. A miss makes the exit status 1."""

    def __init__(self) -> None:
        self.missed = False

    def at_least(self, what: str, value: float, target: float) -> None:
        self._record(what, value, f">= {target:g}", value >= target)

    def at_most(self, what: str, value: float, target: float) -> None:
        self._record(what, value, f"<= {target:g}", value <= target)

    def within(self, what: str, value: float, least: float, most: float) -> None:
        self._record(what, value, f"{least:g} to {most:g}", least <= value <= most)

    def _record(self, what: str, value: float, target: str, met: bool) -> None:
        self.missed |= not met
        print(f"{'met   ' if met else 'MISSED'}  {what}: {value:.2f} (target {target})", flush=True)

    def finish(self) -> None:
        sys.exit(1 if self.missed else 0)
