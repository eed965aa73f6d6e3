#!/usr/bin/env python3
"""What `tune` recommends for each dump under both mechanisms, judged by other scenarios than its own.

bench/tune.py [--yardstick] DUMP...

The judge is a campaign of built-in patterns over randomly drawn adapters, on routes from real OpenSM.
--yardstick also runs `tune` with ten times its budget, wherever that could gain a quarter more.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, Scorecard, measure

Answer = dict[str, Any]


def tune(dump: Path, mechanism: str, directory: Path, *flags: str) -> tuple[Answer, float, float]:
    """Its answer, seconds and peak GB."""
    start = time.perf_counter()
    command = [str(IBCCSWEEP), "tune", str(dump), "--mechanism", mechanism, "-o", str(directory), "-q", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return json.loads((directory / "tune.json").read_text()), time.perf_counter() - start, usage.ru_maxrss / 1e6


def victims(answer: Answer) -> list[dict[str, float]]:
    return [each for each in answer["scenarios"] if each["name"].startswith("victim")]


def victims_gain(answer: Answer) -> float:
    """How many times as fast they are together."""
    before, after = (sum(each[key] for each in victims(answer)) for key in ("before", "after"))
    return after / before if before else 1


def judge(dump: Path, tuned: Path, answer: Answer) -> tuple[float, float, str]:
    """The victim's gain, and the worst loss with its scenario."""
    nodes = (tuned / "model.topo").read_text().split("\n\n")
    ports = [f"0x{found[1]}" for node in nodes if "Aggregation" not in node if (found := re.search(r"\]\((\w+)\)", node))]
    victim = answer["scenarios"][0]
    packet_us = 4122 * 8e-3 * victim["share_before"] / victim["before"]
    draw = random.Random(7)

    def workload(name: str, pattern: str, hosts: int, packets: int, **more: object) -> dict[str, object]:
        span = f"{packets * packet_us:.0f}us"
        chosen = draw.sample(ports, min(hosts, len(ports)))
        return {"name": name, "pattern": pattern, "hosts": chosen, "simulate": span, "model": {"warmup": span}, **more}

    workloads = [
        workload("victim", "victim", 16, 60_000),
        workload("incast4", "incast", 5, 40_000),
        workload("incast100", "incast", 101, 100_000),
        workload("all_to_all", "all-to-all", 24, 6000),
        workload("bisection", "bisection", 16, 24_000),
        workload("permutation", "permutation", 300, 4000, seed=7),
        workload("permutation_4k", "permutation", 100, 4000, seed=8, size=4096),
        workload("permutation_512", "permutation", 100, 1000, seed=9, size=512),
    ]
    # The dumps are tuned under both mechanisms, whatever their switches could do.
    model = {"routing": "static", "all_switches_mark": True}
    site = {"fabric": {"kind": "model", "topology": str(dump), "model": model}, "subnet_manager": {"base_config": "tuned.conf"}}
    (tuned / "judge.yaml").write_text(json.dumps({"site": site, "workloads": workloads}))
    measure([IBCCSWEEP, "run", "judge.yaml", "-o", "judge"], tuned)
    export = subprocess.run([IBCCSWEEP, "export", tuned / "judge", "--format=json"], capture_output=True, check=True)
    off, on = json.loads(export.stdout)
    ratios: dict[str, float] = {name: on[name] / off[name] for name in off if re.search(r"(?<!_min)_gbps$", name)}
    worst = min(ratios, key=lambda name: ratios[name])
    return ratios["victim_victim_gbps"], max(1 - ratios[worst], 0), worst.removesuffix("_flows_gbps")


def main(dumps: list[Path], has_yardstick: bool, work: Path) -> None:
    card = Scorecard()
    for dump in dumps:
        for mechanism in ("standard", "dcqcn"):
            name = f"{dump.name}, {mechanism}"
            tuned = work / f"{dump.name}-{mechanism}"
            answer, seconds, gigabytes = tune(dump, mechanism, tuned)
            gain = victims_gain(answer)
            print(f"\n{name}: {answer['recommendation']}, victims {gain:.1f} times, {seconds:.0f} s, {gigabytes:.2f} GB")
            hosts = int(answer["assumptions"][0].split()[0].replace(",", ""))
            card.at_most("seconds", seconds, 30 if hosts < 10 else 180 if hosts <= 150 else 900)
            card.at_most("GB", gigabytes, 2)
            if dump.name == "two-switch.topo":
                card.at_least("the victim's gain", gain, 5)
            if answer["recommendation"] != "keep":
                judged_gain, loss, scenario = judge(dump, tuned, answer)
                card.at_most(f"worst loss in %, in {scenario}; the judge's victim gains {judged_gain:.1f} times", 100 * loss, 5)
            if not answer["scenarios"]:
                print(f"        {answer['verdict']}", flush=True)
                continue
            links = sum(each["after"] / each["share_after"] for each in victims(answer))
            share = sum(each["after"] for each in victims(answer)) / links
            if share >= 0.8:
                card.at_least("share of the victims' own links, which no search can pass", share, 0.8)
            elif has_yardstick:
                longer = tune(dump, mechanism, work / f"{tuned.name}-longer", "--budget", "1500" if hosts < 16 else "2500")[0]
                card.at_least(f"the victims reach {share:.0%} of their own links; share of the gain with ten times the budget", gain / victims_gain(longer), 0.8)
            else:
                print(f"        the victims reach {share:.0%} of their own links")
            sys.stdout.flush()
    card.finish()


if __name__ == "__main__":
    files = [Path(argument).resolve() for argument in sys.argv[1:] if argument != "--yardstick"]
    if not files:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(files, "--yardstick" in sys.argv, Path(scratch))
