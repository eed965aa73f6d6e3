#!/usr/bin/env python3
"""Writes dumps of three kinds of HDR fabric that the corpus lacks.

bench/fabrics.py DIRECTORY
"""

import itertools
import sys
from pathlib import Path

QUANTUM = 0xD2F0
CONNECTX_6 = 0x101B


class Fabric:
    def __init__(self) -> None:
        self.peers: dict[str, list[tuple[str, int]]] = {}
        self.switches: set[str] = set()

    def cable(self, one: str, other: str) -> None:
        """Joins the next free ports of two nodes. A node whose name has no blank is a switch."""
        near, far = self.peers.setdefault(one, []), self.peers.setdefault(other, [])
        near.append((other, len(far) + 1))
        far.append((one, len(near)))
        self.switches |= {name for name in (one, other) if " " not in name}

    def dump(self) -> str:
        lids = {name: number for number, name in enumerate(self.peers, 1)}
        guids = {name: 0x100000 + 2 * lid for name, lid in lids.items()}
        ids = {name: f'"{"S" if name in self.switches else "H"}-{guids[name]:016x}"' for name in lids}
        lines = []
        for name, peers in self.peers.items():
            guid, lid = guids[name], lids[name]
            if name in self.switches:
                lines += ["vendid=0x2c9", f"devid={QUANTUM:#x}", f"switchguid={guid:#x}({guid:x})", f'Switch\t40 {ids[name]}\t\t# "{name}" base port 0 lid {lid} lmc 0']
            else:
                lines += ["vendid=0x2c9", f"devid={CONNECTX_6:#x}", f"caguid={guid:#x}", f'Ca\t1 {ids[name]}\t\t# "{name}"']
            for port, (peer, far) in enumerate(peers, 1):
                own, own_lid = ("", "") if name in self.switches else (f"({guid + 1:x}) ", f"lid {lid} lmc 0 ")
                other = "" if peer in self.switches else f"({guids[peer] + 1:x}) "
                lines.append(f'[{port}]{own}\t{ids[peer]}[{far}]{other}\t\t# {own_lid}"{peer}" lid {lids[peer]} 4xHDR')
            lines.append("")
        return "\n".join(lines)


def tapered(leaves: int = 6, hosts_each: int = 12, spines: int = 4) -> str:
    """A tree with a third as many uplinks as hosts."""
    fabric = Fabric()
    for host in range(leaves * hosts_each):
        fabric.cable(f"h{host + 1} mlx5_0", f"leaf{host // hosts_each}")
    for leaf, spine in itertools.product(range(leaves), range(spines)):
        fabric.cable(f"leaf{leaf}", f"spine{spine}")
    return fabric.dump()


def rail_optimised(units: int = 2, hosts_each: int = 8, rails: int = 4) -> str:
    """Each rail of a unit's hosts has a leaf of its own, and all leaves meet at the spines."""
    fabric = Fabric()
    for host, rail in itertools.product(range(units * hosts_each), range(rails)):
        fabric.cable(f"h{host + 1} mlx5_{rail}", f"unit{host // hosts_each}rail{rail}")
    for unit, rail, uplink in itertools.product(range(units), range(rails), range(hosts_each)):
        fabric.cable(f"unit{unit}rail{rail}", f"spine{uplink // 2}")
    return fabric.dump()


def dragonfly_plus(groups: int = 4, leaves: int = 3, hosts_each: int = 6) -> str:
    """Each group is a small tree, and each of its spines has a cable to every other group."""
    fabric = Fabric()
    for host in range(groups * leaves * hosts_each):
        group, leaf = divmod(host // hosts_each, leaves)
        fabric.cable(f"h{host + 1} mlx5_0", f"group{group}leaf{leaf}")
    for group, leaf, uplink in itertools.product(range(groups), range(leaves), range(hosts_each)):
        fabric.cable(f"group{group}leaf{leaf}", f"group{group}spine{uplink % leaves}")
    for (one, other), spine in itertools.product(itertools.combinations(range(groups), 2), range(leaves)):
        fabric.cable(f"group{one}spine{spine}", f"group{other}spine{spine}")
    return fabric.dump()


def write_all(directory: Path) -> list[Path]:
    dumps = {"tapered.topo": tapered(), "rails.topo": rail_optimised(), "dragonfly.topo": dragonfly_plus()}
    for name, text in dumps.items():
        (directory / name).write_text(text)
    return [directory / name for name in dumps]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_all(Path(sys.argv[1]))
