#!/usr/bin/env python3
"""How often `hotspots` puts the true root first, on emulated fabrics that the packet model feeds.

bench/hotspots.py TOPOLOGY...

The fabrics share 20 seeded patterns. In each, 4 to 12 adapters send to one, while 4 to 16 other
pairs send to each other. The true root is the link with the least bandwidth for each flow, by the
routes that ibtracert finds; of equal ones, the first on the way. It need not be the last link, since
routes may meet earlier. A pattern has no single truth, and is drawn again, unless all of the senders
cross that link and every other bottleneck leaves each flow a quarter more.

In the even load, all adapters of one rate on a switch send to each other.
"""

import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from math import inf
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, Scorecard, measure
from watching import in_emulator, route, watch

PATTERNS = 20
CLEARLY = 1.25
LANE_GBPS = {"SDR": 2, "DDR": 4, "QDR": 8, "FDR10": 10, "FDR": 13.6, "EDR": 25, "HDR": 50, "NDR": 100}
Flow = tuple[str, str]
Port = tuple[int, int]  # a switch's GUID, and a number


class Fabric:
    """As infiniband-diags see it."""

    def __init__(self) -> None:
        self.lids: dict[str, str] = {}  # by an adapter's port GUID
        self.switch_ports: dict[str, Port] = {}
        self.gbps: dict[Port, float] = {}
        for line in subprocess.check_output(["ibnetdiscover", "--ports"], text=True, errors="replace").splitlines():
            link = re.match(r"(\w+) +(\d+) +(\d+) (0x\w+) +(\d+)x +(\w+) - \w+ +\d+ +(\d+) (0x\w+) ", line)
            if link and link[1] == "SW":
                self.gbps[int(link[4], 16), int(link[3])] = int(link[5]) * LANE_GBPS[link[6]]
            elif link and "Aggregation" not in line:
                self.lids[link[4]], self.switch_ports[link[4]] = link[2], (int(link[8], 16), int(link[7]))

    def path(self, sender: str, receiver: str) -> list[Port]:
        text = subprocess.check_output(["ibtracert", self.lids[sender], self.lids[receiver]], text=True, errors="replace")
        hops = re.findall(r"^\[(\d+)\] -> \w+ port \{(0x\w+)\}", text, re.MULTILINE)
        return [(int(here[1], 16), int(onward[0])) for here, onward in zip(hops, hops[1:])]

    def root(self, hot: list[Flow], beside: list[Flow]) -> Port | None:
        """None unless one link is clearly the narrowest, and all of the hot flows cross it."""
        paths = [self.path(*flow) for flow in hot + beside]
        sharing = Counter(port for path in paths for port in path)
        links = sorted((self.gbps[port] / sharing[port], hop, port) for path in paths for hop, port in enumerate(path))
        least, _, root = links[0]
        onward = {port for path in paths if root in path for port in path[path.index(root) :]}
        rivals = (share for share, _, port in links if port not in onward or sharing[port] > sharing[root])
        is_planted = all(root in path for path in paths[: len(hot)])
        return root if is_planted and min(rivals, default=inf) >= CLEARLY * least else None

    def pattern(self, draw: random.Random) -> tuple[dict[str, object], Port]:
        while True:
            senders, pairs = draw.randint(4, 12), draw.randint(4, 16)
            target, *others = draw.sample(sorted(self.lids), 1 + senders + 2 * pairs)
            hot, sending, receiving = others[:senders], others[senders::2], others[senders + 1 :: 2]
            if root := self.root([(host, target) for host in hot], list(zip(sending, receiving))):
                beside = {"from": sending, "to": receiving, "pairing": "in-order"}
                return {"flows": {"hot": {"from": hot, "to": target}, "beside": beside}}, root

    def even_load(self) -> dict[str, object]:
        groups: dict[tuple[int, float], list[str]] = {}
        for host, port in self.switch_ports.items():
            groups.setdefault((port[0], self.gbps[port]), []).append(host)
        return {"flows": {f"g{n}": {"from": each, "to": each} for n, each in enumerate(groups.values()) if len(each) > 1}}


def hotspots(work: Path, workload: dict[str, object] | None) -> list[dict[str, Any]]:
    if workload:
        (work / "c.yaml").write_text(json.dumps({"workloads": [{"name": "w", **workload}]}))
        measure([IBCCSWEEP, "load", "c.yaml"], work)
    ports: list[dict[str, Any]] = watch("--for", "1s")["ports"]
    return ports


def count_on_fabric(seeds: range) -> tuple[int, int]:
    """Runs inside the emulator. Returns the roots that came first, and the false alarms."""
    work = Path.cwd()
    route()
    fabric = Fabric()
    alarms = bool(hotspots(work, None))
    even = bool(hotspots(work, fabric.even_load()))
    right = 0
    for seed in seeds:
        workload, root = fabric.pattern(random.Random(100 + seed))
        ports = hotspots(work, workload)
        first = (int(ports[0]["guid"], 16), ports[0]["port"]) if ports else None
        right += first == root
        if first != root:
            print(f"pattern {seed}: {root} is the root, not {first}", file=sys.stderr)
    return right, alarms + even


def main(topologies: list[str]) -> None:
    right = alarms = 0
    for place, topology in enumerate(topologies):
        found = in_emulator(topology, place, len(topologies))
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
