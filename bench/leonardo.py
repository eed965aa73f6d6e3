#!/usr/bin/env python3
"""The model's slowdown of collectives against what was measured on Leonardo.

bench/leonardo.py DIRECTORY [KEY=VALUE...]

DIRECTORY holds crab.csv, cinetic.csv and placements.csv; docs/model.md has their sources and columns. Each KEY=VALUE
replaces one of the model's assumptions, as in buffer=64KiB.
"""

import csv
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import mean

from harness import IBCCSWEEP, Scorecard, measure

Row = dict[str, str]
Flows = dict[str, dict[str, object]]

SMALLEST = 256 << 10
ROUND_BYTES = 2 << 20
BYTES_PER_US = 25_000  # of a node's two rails
SPINES = range(1, 19)


def read(file: Path) -> list[Row]:
    with file.open(newline="") as lines:
        return list(csv.DictReader(lines))


@dataclass(frozen=True)
class Placement:
    """The `cell.leaf` of each rank of the two jobs."""

    victims: list[str]
    aggressors: list[str]

    def cables(self) -> list[tuple[str, str, str]]:
        """Spine i of each cell is taken to join spine i of every other."""
        jobs = (("v", self.victims), ("a", self.aggressors))
        leaf_of = {f"{job}{rank}": leaf for job, leaves in jobs for rank, leaf in enumerate(leaves, 1)}
        leaves = sorted(set(leaf_of.values()))
        cells = sorted({leaf.split(".")[0] for leaf in leaves})
        return (
            [(f"{host} mlx5_{rail}", f"leaf{leaf}", "2xHDR") for host, leaf in leaf_of.items() for rail in (0, 1)]
            + [(f"leaf{leaf}", f"spine{leaf.split('.')[0]}.{i}", "4xHDR") for leaf in leaves for i in SPINES]
            + [(f"spine{a}.{i}", f"spine{b}.{i}", "4xHDR") for a, b in combinations(cells, 2) for i in SPINES]
        )

    def dump(self) -> str:
        """The fabric as ibnetdiscover would print it."""
        ports: dict[str, list[tuple[str, int, str]]] = {}
        for one, other, rate in self.cables():
            here, there = ports.setdefault(one, []), ports.setdefault(other, [])
            here.append((other, len(there) + 1, rate))
            there.append((one, len(here), rate))
        label = {name: f"{'H' if ' ' in name else 'S'}-{0x100 * number:016x}" for number, name in enumerate(ports, 1)}
        lines = []
        for name, cables in ports.items():
            lines.append(f'{"Ca" if " " in name else "Switch"}\t{len(cables)} "{label[name]}"\t\t# "{name}"')
            for number, (peer, port, rate) in enumerate(cables, 1):
                guid = f"({int(label[name][2:], 16) + 1:x}) " if " " in name else ""
                lines.append(f'[{number}]{guid}\t"{label[peer]}"[{port}]\t\t# "{peer}" lid 0 {rate}')
            lines.append("")
        return "\n".join(lines)

    def victim(self, kind: str, size: int) -> Flows:
        """An all-to-all's size is given for each peer, and a ring's in all."""
        ranks = len(self.victims)
        collective, whole = ("alltoall", size * ranks) if kind == "alltoall" else ("allgather", size)
        return {"victim": {"collective": collective, "hosts": f"v[1-{ranks}]", "size": whole}}

    def aggressor(self, collective: str, size: int) -> Flows:
        return {"aggressor": {"collective": collective, "hosts": f"a[1-{len(self.aggressors)}]", "size": size}}

    def incast_us(self, size: int) -> float:
        return (len(self.aggressors) - 1) * size / BYTES_PER_US


@dataclass(frozen=True)
class Case:
    victim: Flows
    aggressor: Flows
    period_us: float  # the longer of the two jobs' rounds


def slowdowns(placement: Placement, cases: list[Case], assumptions: Row) -> list[tuple[float, float]]:
    """For each case, the slowdown of the victim's mean time, and its mean time when alone."""
    workloads = []
    for number, case in enumerate(cases):
        for name, flows, periods in (("alone", case.victim, 1.2), ("beside", case.victim | case.aggressor, 5)):
            window = f"{periods * case.period_us:.0f}us"
            workloads.append({"name": f"{name}{number}", "flows": flows, "rails": "all", "simulate": window})
    model = {"routing": "adaptive"} | assumptions
    site = {"fabric": {"kind": "model", "topology": "fabric.topo", "routes": "minhop", "model": model}}
    campaign = {"site": site, "settings": {"enable": 0}, "baselines": [], "workloads": workloads}
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "fabric.topo").write_text(placement.dump())
        (work / "c.yaml").write_text(json.dumps(campaign))
        measure([IBCCSWEEP, "run", "c.yaml", "-o", "results"], work)
        export = subprocess.run([IBCCSWEEP, "export", work / "results", "--format=json"], capture_output=True, check=True)
    (trial,) = json.loads(export.stdout)
    times = [(trial[f"alone{i}_victim_time_us"], trial[f"beside{i}_victim_time_us"]) for i in range(len(cases))]
    return [(beside / alone, alone) for alone, beside in times]


def main(reference: Path, assumptions: Row) -> None:
    card = Scorecard()
    rows = [row for row in read(reference / "crab.csv") if int(row["size_bytes"]) >= SMALLEST]
    factors: list[float] = []
    beside_alltoall: list[float] = []
    print("nodes  victim              bytes  hardware  model   us alone: hardware  model   beside an all-to-all")
    for run in read(reference / "placements.csv"):
        placement = Placement(run["victim"].split(), run["aggressor"].split())
        own = [row for row in rows if row["run"] == run["run"]]
        victims = [placement.victim(row["victim"], int(row["size_bytes"])) for row in own]
        periods = [max(float(row["mean_us"]), placement.incast_us(ROUND_BYTES)) for row in own]
        cases = [Case(v, placement.aggressor("gather", ROUND_BYTES), period) for v, period in zip(victims, periods)]
        alltoall = placement.aggressor("alltoall", ROUND_BYTES * len(placement.aggressors))
        # The largest size would take long beside so much traffic, and shows nothing that the others do not.
        cases += [Case(victim, alltoall, period / 2) for victim, period in zip(victims[:2], periods)]
        results = slowdowns(placement, cases, assumptions)
        others = [slowdown for slowdown, _ in results[len(own) :]]
        beside_alltoall += others
        for number, (row, (ours, alone)) in enumerate(zip(own, results)):
            theirs = float(row["slowdown_of_mean"])
            factors.append(max(ours / theirs, theirs / ours))
            print(
                f"{row['nodes']:>5}  {row['victim']:15}{row['size_bytes']:>10}{theirs:10.2f}{ours:7.2f}"
                f"{float(row['mean_us']) / theirs:21.0f}{alone:7.0f}" + "".join(f"{x:8.2f}" for x in others[number : number + 1])
            )
    card.at_least(f"share of {len(factors)} rows within 1.5 times", mean(factor <= 1.5 for factor in factors), 0.75)
    card.at_most("the largest factor", max(factors), 3)
    card.at_most("the largest slowdown beside an all-to-all", max(beside_alltoall), 1.2)

    # The placements of these measurements are not public, so the last of the others stands in.
    wanted = {"nodes": "64", "victim_bytes": str(16 << 20), "sl": "1"}
    rounds = [row for row in read(reference / "cinetic.csv") if wanted.items() <= row.items()]
    sizes = [int(row["incast_bytes_per_sender"]) for row in rounds]
    ring = placement.victim("ring_allgather", 16 << 20)
    cases = [Case(ring, placement.aggressor("gather", size), 2 * placement.incast_us(size)) for size in sizes]
    growing = [slowdown for slowdown, _ in slowdowns(placement, cases, assumptions)]
    for row, size, ours in zip(rounds, sizes, growing):
        print(f"rounds of {size >> 20:2} MiB slow a ring {row['slowdown']} times on hardware, and {ours:.2f} in the model")
    card.at_least("the least growth from one size of round to the next", min(b / a for a, b in zip(growing, growing[1:])), 1)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), dict(word.split("=", 1) for word in sys.argv[2:]))
