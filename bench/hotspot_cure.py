#!/usr/bin/env python3
"""From the complaint to the cure, on a rehearsal of a fabric, with no file for ibccsweep written by hand.

bench/hotspot_cure.py DUMP...

One job writes a checkpoint to two servers, and another runs an allreduce on hosts among the first one's. `hotspots
--campaign`, `tune --traffic` and `deploy` follow each other, and `hotspots --against` must then show that the load is alike
and the allreduce at least a tenth faster.
"""

import json
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, Scorecard, measure
from watching import console_lines, in_emulator, named_hosts, tell_console, watch


def cure() -> dict[str, Any]:
    work = Path.cwd()
    measure([IBCCSWEEP, "init", "hardware", "-o", "."], work)
    measure(["sh", "rehearsal-opensm.sh", "restart"], work)
    all_hosts = named_hosts()
    # This takes the place of the site's description, which exists before any complaint.
    Path("site.yaml").write_text(re.sub(r"(?m)^hosts:.*", f"hosts: {json.dumps(all_hosts)}", Path("rehearsal.yaml").read_text()))
    hosts = random.Random(1).sample(all_hosts, 22)
    servers, writers, ranks = hosts[:2], hosts[2:14], sorted(hosts[14:])
    Path("jobs").write_text(f"1|alice|train|{','.join(ranks)}\n2|bob|cfd|{','.join(writers)}\n")
    traffic = {"flows": {"job": {"collective": "allreduce", "hosts": ranks, "size": "4MiB"}, "checkpoint": {"from": writers, "to": servers, "size": "1MiB"}}}

    tell_console(console_lines(traffic))
    Path("before.json").write_text(json.dumps(watch("--for", "2s", "--job-list", "jobs", "--campaign", "seen.yaml")))
    tell_console("idle\n")
    answer = json.loads(subprocess.check_output([IBCCSWEEP, "tune", "site.yaml", "--traffic", "seen.yaml", "-o", "tuned", "--yes", "--json", "-q"]))
    if answer["recommendation"] == "deploy":
        measure([IBCCSWEEP, "deploy", "tuned/tuned.conf", "--site", "site.yaml", "--yes"], work)
    tell_console(console_lines(traffic))
    change = watch("--for", "2s", "--job-list", "jobs", "--against", "before.json")["against"]
    return {"verdict": answer["verdict"], "is_alike": change["load_is_alike"], **{row["name"]: row["speed"] for row in change["changes"]}}


def main(dumps: list[str]) -> None:
    card = Scorecard()
    for dump in dumps:
        found = in_emulator(dump)
        print(f"{Path(dump).name}: {found['verdict']}")
        card.at_least("the victim's rate, as a multiple of that before", found.get("train", 1), 1.1)
        card.at_least("the checkpoint's", found.get("cfd", 1), 0.97)
        card.at_least("whether the load is called alike", found["is_alike"], 1)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--inside":
        print(json.dumps(cure()))
    else:
        main(sys.argv[1:])
