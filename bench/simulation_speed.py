#!/usr/bin/env python3
"""What simulating costs, beside release 1.1.0 in the same run.

bench/simulation_speed.py RELEASE [DUMP...]

RELEASE is the ibccsweep program of 1.1.0. For each DUMP, both run the search that its `init` writes.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from harness import IBCCSWEEP, Scorecard, measure

ROUNDS = 5
LEADERS = 3
STANDARD = {"cct": {"name": "t", "curve": "linear", "min_rate": 0.05}, "threshold": 8, "marking_rate": 3, "ccti_timer": 20}
DCQCN = {"mark_min": 16384, "mark_max": 204800, "mark_percent": 10, "aqs_weight": 0, "rpg_time_reset": 16, "rpg_hai_rate": 2000}
# Each case has the radix of a fat tree of two levels, its routing, the settings and the simulated time.
HOP_CASES: dict[str, tuple[int, str, object, str]] = {
    "CC off": (16, "static", {"enable": 0}, "10ms"),
    "the standard CC": (16, "static", STANDARD, "10ms"),
    "DCQCN": (16, "static", DCQCN, "10ms"),
    "adaptive routes": (16, "adaptive", {"enable": 0}, "5ms"),
    "2,048 hosts": (64, "static", {"enable": 0}, "500us"),
}


def nanoseconds_per_hop(program: Path, work: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch) / "results"
        cost = measure([program, "run", "hops.yaml", "-o", results, "--jobs", "1"], work)
        (hops,) = re.findall(r"hops=(\d+)", (results / "trials/000001/w.out").read_text())
    return cost.cpu / int(hops) * 1e9


def compare_hops(release: Path, work: Path, card: Scorecard) -> None:
    for name, (radix, routing, settings, window) in HOP_CASES.items():
        topology = {"fat_tree": {"radix": radix, "speed": "HDR"}}
        model = {"routing": routing, "buffer": "128KiB"}
        fabric = {"kind": "model", "topology": topology, "routes": "minhop", "simulate": window, "model": model}
        workloads = [{"name": "w", "pattern": "permutation"}]
        campaign = {"site": {"fabric": fabric}, "settings": settings, "baselines": [], "workloads": workloads}
        (work / "hops.yaml").write_text(json.dumps(campaign))
        pairs = [(nanoseconds_per_hop(IBCCSWEEP, work), nanoseconds_per_hop(release, work)) for _ in range(ROUNDS)]
        ours, theirs = map(median, zip(*pairs))
        card.at_most(f"a hop with {name} ({ours:.0f} ns) over 1.1.0's ({theirs:.0f} ns)", median(a / b for a, b in pairs), 1)


def trials_in(results: Path) -> list[dict[str, Any]]:
    export = subprocess.run([IBCCSWEEP, "export", results, "--format=json"], capture_output=True, check=True)
    return [trial for trial in json.loads(export.stdout) if trial["point"] is not None]


def largest_gap(work: Path) -> float:
    """Simulates each leader again by itself, so that nothing is reused, and compares its rates and times."""
    campaign = (work / "campaign.yaml").read_text()
    axes = re.findall(r"^  (\w+):", campaign.split("\nsweep:")[1].split("\nworkloads:")[0], re.MULTILINE)
    feasible = [trial for trial in trials_in(work / "ours") if trial["feasible"]]
    gaps = []
    for leader in sorted(feasible, key=lambda trial: -float(trial["score"]))[:LEADERS]:
        only = " and ".join(f"{axis} = {leader[axis]!r}" for axis in axes)
        alone = re.sub(r"^search: .*$", f'where: "{only}"', campaign, flags=re.MULTILINE)
        alone = re.sub(r"^baselines: .*$", "baselines: []", alone.split("  subject_to:")[0], flags=re.MULTILINE)
        (work / "alone.yaml").write_text(alone)
        results = work / f"point-{leader['point']}"
        measure([IBCCSWEEP, "run", "alone.yaml", "-o", results], work)
        (again,) = trials_in(results)
        gaps += [abs(leader[name] / again[name] - 1) for name in again if name.endswith(("_gbps", "_us")) and again[name]]
    return float(max(gaps))


def compare_search(release: Path, dump: Path, work: Path, card: Scorecard) -> None:
    work.mkdir()
    measure([release, "init", dump.resolve(), "-o", "."], work)
    ours, theirs = (
        measure([program, "run", "campaign.yaml", "-o", name, "--jobs", "1"], work).cpu
        for program, name in ((IBCCSWEEP, "ours"), (release, "theirs"))
    )
    card.at_most(f"the search for {dump.name} ({ours:.0f} s) over 1.1.0's ({theirs:.0f} s)", ours / theirs, 0.2)
    card.at_most("the largest gap between a leader's figure and its own run, in percent", 100 * largest_gap(work), 3)


def main(release: Path, dumps: list[Path], work: Path) -> None:
    card = Scorecard()
    compare_hops(release, work, card)
    for number, dump in enumerate(dumps):
        compare_search(release, dump, work / str(number), card)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as directory:
        main(Path(sys.argv[1]).resolve(), [Path(name) for name in sys.argv[2:]], Path(directory))
