#!/usr/bin/env python3
"""The time of a round by ibccsweep-mpi, against a bare loop over the library's own call.

bench/collectives.py [RANKS]

RANKS is 2 by default, and each needs a core of its own.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean, median

from harness import IBCCSWEEP, PROJECT, Scorecard
from traffic import mpirun, numbers, output_of

PAIRS = 11
SIZES = (4096, 65536, 1048576)
WINDOW_S = 0.2


def compare(card: Scorecard, collective: str, size: int, path: str, ranks: int, work: Path) -> None:
    def time_us(*command: str | Path) -> float:
        return mean(numbers(r"\btime_us=(\S+)", output_of([*mpirun(ranks, path), *command], work)))

    flows = f"collective={collective} hosts=h[1-{ranks}] size={size}"
    ours: list[float] = []
    bare: list[float] = []
    # The two take turns and run about equally long, so that both meet the same load.
    for _ in range(PAIRS):
        ours.append(time_us(IBCCSWEEP.parent / "ibccsweep-mpi", "--flows", flows, "--duration", f"{WINDOW_S}s"))
        rounds = max(10, round(WINDOW_S * 1e6 / min(ours)))
        bare.append(time_us(work / "bare_collective", collective, str(size), str(rounds)))

    what = f"{collective} / bare loop, {path}, {size} bytes"
    spread = [f"{median(times):.4g} ({min(times):.4g}-{max(times):.4g})" for times in (ours, bare)]
    print(f"{what}: {spread[0]} against {spread[1]} us")
    # Any other process holds up ranks that spin, so the quickest runs are the least disturbed.
    card.within(what, min(ours) / min(bare), 0.9, 1.1)


def main(work: Path) -> None:
    ranks = int(sys.argv[1]) if len(sys.argv) > 1 else 2
    subprocess.run(["mpicc", "-O2", "-o", work / "bare_collective", PROJECT / "bench/bare_collective.c"], check=True)
    card = Scorecard()
    for path in ("vader", "tcp"):
        for collective in ("allreduce", "alltoall"):
            for size in SIZES:
                compare(card, collective, size, path, ranks, work)
    card.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
