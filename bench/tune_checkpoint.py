#!/usr/bin/env python3
"""A checkpoint of 22 hosts to 8 servers beside two allreduces, under a real policy: does one `tune` cure it?

bench/tune_checkpoint.py DUMP OPENSM_CONF POLICY

The figures come from a campaign of its own, under the config that `tune` has written.
"""

import json
import random
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, Scorecard, export, measure


def main(dump: Path, base: Path, policy: Path, work: Path) -> None:
    hosts = sorted(set(re.findall(r'(?m)^Ca.*# "(\S+-gpu-\S+) ', dump.read_text())))
    random.Random(22).shuffle(hosts)
    jobs = {name: {"collective": "allreduce", "hosts": own, "size": "16MiB"} for name, own in (("one", hosts[:16]), ("two", hosts[16:32]))}
    checkpoint = {"from": hosts[32:54], "to": hosts[54:62], "size": "1MiB"}
    (work / "traffic.yaml").write_text(json.dumps({"workloads": [{"name": "w", "flows": {**jobs, "checkpoint": checkpoint}}]}))
    cost = measure([IBCCSWEEP, "tune", dump, "--base", base, "--policy", policy, "--traffic", "traffic.yaml", "--storage", ",".join(hosts[54:62]), "-o", "tuned"], work)
    answer = json.loads((work / "tuned" / "tune.json").read_text())
    print(f"{answer['verdict']}\nIt took {cost.cpu:.0f} s of processor time.")
    level = next((int(change["after"]) for change in answer["changes"] if change["name"] == "qos-ulps"), 0)

    def run(name: str, manager: dict[str, str], flows: dict[str, Any], baseline: str) -> dict[str, Any]:
        fabric = {"kind": "model", "topology": str(dump), "routes": "minhop", "simulate": "20ms", "model": {"warmup": "20ms"}}
        campaign = {"site": {"fabric": fabric, "subnet_manager": manager}, "baselines": [baseline], "workloads": [{"name": "w", "flows": flows}]}
        (work / f"{name}.yaml").write_text(json.dumps(campaign))
        measure([IBCCSWEEP, "run", f"{name}.yaml", "-o", name], work)
        return export(work / name)[0]

    today = {"base_config": str(base), "base_policy": str(policy)}
    tuned = {"base_config": "tuned/tuned.conf", "base_policy": str(policy)} if answer["recommendation"] != "keep" else today
    if (own_policy := work / "tuned" / "tuned.congestion_control_policy.conf").exists():
        tuned["base_policy"] = str(own_policy)
    after = run("after", tuned, {**jobs, "checkpoint": {**checkpoint, "sl": level}}, "current")
    card = Scorecard()
    for name, job in jobs.items():
        alone = run(f"{name}-alone", today, {name: job}, "cc-off")
        card.at_most(f"the time of allreduce {name}, as a multiple of its time alone", after[f"w_{name}_time_us"] / alone[f"w_{name}_time_us"], 1.2)
    for baseline in ("current", "cc-off"):
        before = run(baseline, today, {**jobs, "checkpoint": checkpoint}, baseline)
        card.at_most(f"the checkpoint's loss in % against {baseline}", 100 * (1 - after["w_checkpoint_gbps"] / before["w_checkpoint_gbps"]), 3)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), Path(sys.argv[3]).resolve(), Path(scratch))
