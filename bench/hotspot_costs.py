#!/usr/bin/env python3
"""What a watch costs: a reading of 2,048 hosts against perfquery port by port, and the memory of a long watch.

A reading's time is what a watch of 20 s takes beyond one of 100 ms, over its extra readings. Those follow each
other as fast as its bound on Gets allows, and the time is counted twice: as it passes, and as processor time of ibccsweep
and of perfquery, without the emulator's. perfquery is run twice for each port, as `hotspots` needs both kinds of counters.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from harness import IBCCSWEEP, Scorecard, measure
from watching import console_lines, in_emulator, route, tell_console, watch

INCAST = {"flows": {"hot": {"from": "h[2-24]", "to": "h1"}}}


def time_readings() -> dict[str, float]:
    work = Path.cwd()
    route()
    tell_console(console_lines({"flows": {"hot": {"from": "h[2-64]", "to": "h1"}}, "model": {"warmup": "200us"}}))
    # With a load on every switch, none can be passed over as idle.
    tell_console("".join(f"load s{switch} 1 1 0\n" for switch in range(3, 97)))
    ports = re.findall(r"(?m)^\w+ +(\d+) +(\d+) 0x.* - (?:SW|CA) ", subprocess.check_output(["ibnetdiscover", "--ports"], text=True))
    (work / "peer.sh").write_text("".join(f"perfquery {lid} {port}; perfquery -x {lid} {port}\n" for lid, port in ports))
    peer = measure(["sh", "-e", "peer.sh"], work)

    costs = []
    for length in ("100ms", "20s"):
        cost = measure([IBCCSWEEP, "hotspots", "site.yaml", "--json", "-q", "--for", length, "--every", "1ms"], work)
        text = (work / "messages").read_text()
        costs.append((cost, json.loads(text[text.index("{") :])["readings"]))
    (short, few), (long, many) = costs
    return {"ports": len(ports), "peer": peer.wall, "peer cpu": peer.cpu, "own": (long.wall - short.wall) / (many - few), "own cpu": (long.cpu - short.cpu) / (many - few)}


def weigh_watches() -> list[tuple[int, int]]:
    """The readings and the peak KiB of a short and a long watch, each with one episode that lasts throughout."""
    route()
    tell_console(console_lines(INCAST))
    Path("jobs").write_text("1|alice|cfd|h[1-24]\n2|bob|train|h[25-32]\n")
    each = 2 / watch("--for", "2s", "--every", "1ms", "--job-list", "jobs")["readings"]
    figures = []
    for readings in (1000, 10_000):
        flags = ["--json", "--job-list", "jobs", "--html", "page.html", "--every", "1ms", "--for", f"{1.05 * readings * each:.1f}s"]
        text = subprocess.check_output(["time", "--format=%M", "--output=peak", str(IBCCSWEEP), "hotspots", "site.yaml", *flags], stderr=subprocess.DEVNULL)
        figures.append((json.loads(text)["readings"], int(Path("peak").read_text())))
    return figures


def main() -> None:
    times = in_emulator("{fat_tree: {radix: 64}}", "time")
    print(f"{times['ports']} ports: perfquery takes {times['peer']:.1f} s, and a reading {times['own']:.2f} s.")
    (few, small), (many, large) = in_emulator("{fat_tree: {radix: 8}}", "memory")
    print(f"{few} readings take {small} KiB, and {many} take {large} KiB.")
    card = Scorecard()
    card.at_least("perfquery / a reading, in time", times["peer"] / times["own"], 50)
    card.at_least("perfquery / a reading, in processor time", times["peer cpu"] / times["own cpu"], 50)
    card.at_least("readings of the long watch", many, 10_000)
    card.at_most("memory of the long watch / of the short one", large / small, 1.02)
    card.finish()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--inside"]:
        print(json.dumps(time_readings() if sys.argv[2] == "time" else weigh_watches()))
    else:
        main()
