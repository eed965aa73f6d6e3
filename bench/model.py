#!/usr/bin/env python3
"""The packet model against htsim, on two cores, and on 10,000 hosts.

bench/model.py HTSIM_ROCE     your build of github.com/Broadcom/csg-htsim's htsim_roce
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from harness import IBCCSWEEP, PROJECT, Command, Scorecard, measure

ROUNDS = 3
PACKET = 4096
RADIX = 8  # three levels of these have 128 hosts
CC_OFF = "{opensm_routing_engine: ftree, threshold: 0, cct: none}"
CC_ON = "{opensm_routing_engine: ftree, threshold: 12, marking_rate: 0, cct: simula-optimal, ccti_timer: 4}"
DCQCN = "{opensm_routing_engine: ftree, mark_min: 8KiB, mark_max: 100KiB, mark_percent: 20, rpg_ai_rate: 200}"


def htsim_rate(program: Path, work: Path) -> float:
    """Data-packet hops per CPU second. Every flow runs to its end, so the hops can be counted."""
    hosts, packets = RADIX**3 // 4, 4000
    cycle = random.Random(1).sample(range(hosts), hosts)
    pairs = list(zip(cycle, cycle[1:] + cycle[:1]))
    flows = [f"{a}->{b} id {a + 1} start 0 size {packets * PACKET}" for a, b in pairs]
    (work / "flows").write_text("\n".join([f"Nodes {hosts}", f"Connections {hosts}", *flows, ""]))
    options = (
        f"-nodes {hosts} -tm flows -mtu {PACKET} -queue_type lossless_input -q 100 "
        "-strat ecmp_host -paths 1 -linkspeed 100000 -end 50000"
    )
    cost = measure([program, *options.split()], work)
    assert (work / "messages").read_text().count("finished at") == hosts

    def links(a: int, b: int) -> int:
        leaf, pod = RADIX // 2, (RADIX // 2) ** 2
        return 2 if a // leaf == b // leaf else 4 if a // pod == b // pod else 6

    return sum(links(a, b) for a, b in pairs) * packets / cost.cpu


def permutation_rate(radix: int, simulate: str, settings: str, work: Path) -> tuple[float, float]:
    """Hops per CPU second, and the peak memory in MB of ibccsweep, OpenSM and ibsim together.

    The time is that of three trials, with building the network and writing and reading the report,
    but without the routing, which a campaign does only once.
    """
    tree = f"{{fat_tree: {{radix: {radix}, levels: 3, speed: EDR}}}}"
    (work / "c.yaml").write_text(
        f"site: {{fabric: {{kind: model, topology: {tree}, simulate: {simulate}}}}}\n"
        f"settings: {settings}\nbaselines: []\nrepeats: 3\n"
        "workloads: [{name: w, pattern: permutation}]\n"
    )
    shutil.rmtree(work / "r", ignore_errors=True)
    command: Command = [IBCCSWEEP, "run", "c.yaml", "-o", "r", "--jobs", "1", "--quiet"]
    megabytes = routing_cpu = cpu = 0.0
    with subprocess.Popen(command, cwd=work, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while True:
            cpu = cpu_of(run.pid)
            if not (work / "r").exists():
                routing_cpu = cpu
            megabytes = max(megabytes, memory_of_tree(run.pid))
            try:
                assert run.wait(0.02) == 0
                break
            except subprocess.TimeoutExpired:
                pass
    reports = [file.read_text() for file in work.glob("r/trials/*/w.out")]
    hops = sum(int(re.findall(r"^work hops=(\d+)", text, re.MULTILINE)[0]) for text in reports)
    return hops / (cpu - routing_cpu), megabytes


def cpu_of(process: int) -> float:
    return int(Path(f"/proc/{process}/schedstat").read_text().split()[0]) / 1e9


def memory_of_tree(process: int) -> float:
    try:
        own = int(Path(f"/proc/{process}/statm").read_text().split()[1]) * 4096 / 1e6
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except OSError:
        return 0
    return own + sum(memory_of_tree(int(child)) for child in children)


def grid_time(jobs: int, work: Path) -> float:
    shutil.rmtree(work / "r", ignore_errors=True)
    grid = PROJECT / "experiments/llnl-grid.yaml"
    return measure([IBCCSWEEP, "run", grid, "-o", "r", "--jobs", str(jobs)], work).wall


def main(htsim: Path, work: Path) -> None:
    samples: dict[str, list[float]] = {}

    def note(name: str, value: float) -> None:
        samples.setdefault(name, []).append(value)

    for _ in range(ROUNDS):
        note("htsim, million hops/s", htsim_rate(htsim, work) / 1e6)
        note("128 hosts, million hops/s", permutation_rate(RADIX, "10ms", CC_OFF, work)[0] / 1e6)
        note("with CC, million hops/s", permutation_rate(RADIX, "10ms", CC_ON, work)[0] / 1e6)
        note("with DCQCN, million hops/s", permutation_rate(RADIX, "10ms", DCQCN, work)[0] / 1e6)
        note("one core, s", grid_time(1, work))
        note("two cores, s", grid_time(2, work))
    rate, megabytes = permutation_rate(36, "500us", CC_OFF, work)

    for name, values in samples.items():
        print(f"{name}: {median(values):.3g} ({min(values):.3g}-{max(values):.3g})")
    print(f"11,664 hosts, million hops/s: {rate / 1e6:.3g}")
    peer, small, with_cc, with_dcqcn, one, two = (median(values) for values in samples.values())
    card = Scorecard()
    card.at_least("hops per CPU second / htsim's", small / peer, 10)
    card.at_least("the same with CC on", with_cc / peer, 10)
    card.at_least("the same with DCQCN on", with_dcqcn / peer, 20)
    card.at_least("two cores / one", one / two, 1.8)
    card.at_most("a hop on 11,664 hosts / on 128", small * 1e6 / rate, 3)
    card.at_most("GB on 11,664 hosts", megabytes / 1000, 1)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
