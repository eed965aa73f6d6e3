#!/usr/bin/env python3
"""How often `hotspots` puts the true root first, on emulated fabrics that the packet model feeds.

bench/hotspots.py TOPOLOGY...

The fabrics share 20 seeded patterns. In each, 4 to 12 adapters send to one, while 4 to 16 other
pairs send to each other. The true root is the switch port that leads to that one adapter.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, Scorecard, measure

PATTERNS = 20


def adapters() -> dict[str, tuple[int, int]]:
    """By port GUID, the GUID and port of its switch, as ibnetdiscover finds them."""
    lines = subprocess.check_output(["ibnetdiscover", "--ports"], text=True, errors="replace").splitlines()
    link = re.compile(r"CA +\d+ +\d+ (0x\w+) .* - SW +\d+ +(\d+) (0x\w+) ")
    found = (link.match(line) for line in lines if "Aggregation" not in line)
    return {each[1]: (int(each[3], 16), int(each[2])) for each in found if each}


def hotspots(work: Path, workload: dict[str, object] | None) -> list[dict[str, Any]]:
    if workload:
        (work / "c.yaml").write_text(json.dumps({"workloads": [{"name": "w", **workload}]}))
        measure([IBCCSWEEP, "load", "c.yaml"], work)
    text = subprocess.check_output([IBCCSWEEP, "hotspots", "site.yaml", "--for", "1s", "--json", "-q"])
    ports: list[dict[str, Any]] = json.loads(text)["ports"]
    return ports


def count_on_fabric(seeds: range) -> tuple[int, int]:
    """Runs inside the emulator. Returns the roots that came first, and the false alarms."""
    work = Path.cwd()
    (work / "site.yaml").write_text("fabric: {kind: hardware}\n")
    measure(["opensm", "--once", "-f", "opensm.log"], work)
    switch_ports = adapters()
    hosts = sorted(switch_ports)
    alarms = bool(hotspots(work, None))
    even = bool(hotspots(work, {"pattern": "all-to-all", "hosts": hosts}))
    right = 0
    for seed in seeds:
        draw = random.Random(seed)
        senders, pairs = draw.randint(4, 12), draw.randint(4, 16)
        target, *others = draw.sample(hosts, 1 + senders + 2 * pairs)
        beside = {"from": others[senders::2], "to": others[senders + 1 :: 2], "pairing": "in-order"}
        ports = hotspots(work, {"flows": {"hot": {"from": others[:senders], "to": target}, "beside": beside}})
        first = (int(ports[0]["guid"], 16), ports[0]["port"]) if ports else None
        right += first == switch_ports[target]
        if first != switch_ports[target]:
            print(f"pattern {seed}: {switch_ports[target]} is the root, not {first}", file=sys.stderr)
    return right, alarms + even


def main(topologies: list[str]) -> None:
    right = alarms = 0
    for place, topology in enumerate(topologies):
        with tempfile.TemporaryDirectory() as work:
            inside = [sys.executable, os.path.abspath(__file__), "--inside", str(place), str(len(topologies))]
            fabric = os.path.abspath(topology) if os.path.exists(topology) else topology
            found = json.loads(subprocess.check_output([str(IBCCSWEEP), "emulate", fabric, "--", *inside], cwd=work))
        print(f"{os.path.basename(topology)}: {found[0]} roots first, {found[1]} false alarms")
        right, alarms = right + found[0], alarms + found[1]
    card = Scorecard()
    card.at_least(f"true roots first, of {PATTERNS}", right, 18)
    card.at_most("idle or evenly loaded fabrics with a hotspot", alarms, 0)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--inside":
        print(json.dumps(count_on_fabric(range(int(sys.argv[2]), PATTERNS, int(sys.argv[3])))))
    else:
        main(sys.argv[1:])
