#!/usr/bin/env python3
"""Whether the figures that the model calls settled hold in a run ten times as long.

bench/settling.py [--seed N] POLICY...

Each POLICY is a real DCQCN policy file. Beside those, it tries 20 random settings of each mechanism.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, Scorecard, measure

Settings = dict[str, object]

SENDERS = (2, 3, 6, 12, 24)
FIGURES = ("gbps", "min_gbps", "fairness")
RANDOM_SETTINGS = 20


def random_dcqcn(chance: random.Random) -> Settings:
    choices: dict[str, list[int]] = {
        "mark_min": [8192, 16384, 32768, 51200, 98304],
        "mark_max": [131072, 204800, 409600, 819200],
        "mark_percent": [1, 5, 10, 25, 52, 100],
        "aqs_weight": [0, 0, 4],
        "rate_reduce_monitor_period": [2, 4, 16, 64],
        "rpg_time_reset": [8, 16, 32, 64, 128, 300],
        "dce_tcp_g": [1000, 1019, 1023],
        "dce_tcp_rtt": [1, 5, 16, 55],
        "initial_alpha_value": [5, 26, 256, 1023],
        "rpg_ai_rate": [5, 25, 100, 400, 1000],
        "rpg_hai_rate": [50, 250, 1000, 5000],
        "rpg_threshold": [1, 3, 5],
        "rpg_min_rate": [1, 100],
        "min_time_between_cnps": [0, 4],
        "enable_clamp_tgt_rate": [0, 1],
    }
    return {name: chance.choice(values) for name, values in choices.items()}


def random_standard(chance: random.Random) -> Settings:
    curve = chance.choice(["linear", "quadratic", "exponential"])
    return {
        "cct": {"name": "table", "curve": curve, "min_rate": 2.0 ** -chance.randint(2, 6)},
        "threshold": chance.choice([1, 4, 8, 11, 13, 15]),
        "marking_rate": chance.choice([0, 1, 3, 7, 15, 63]),
        "ccti_timer": chance.choice([2, 5, 15, 50, 150, 500]),
        "ccti_increase": chance.choice([1, 1, 4]),
    }


@dataclass(frozen=True)
class Case:
    name: str
    campaign: Settings  # its settings, or the policy that they come from
    simulate: Settings


def campaign_for(case: Case, timings: dict[int, Settings]) -> Settings:
    """`timings` has the keys of the incast of each number of senders."""
    topology = {"fat_tree": {"radix": max(SENDERS) + 2, "levels": 1, "speed": "2xHDR"}}
    return case.campaign | {
        "site": {"fabric": {"kind": "model", "topology": topology, "routes": "minhop"}},
        "baselines": [],
        "workloads": [
            {"name": f"incast{senders}", "flows": {"all": {"from": f"h[2-{senders + 1}]", "to": "h1"}}} | timing
            for senders, timing in timings.items()
        ],
    }


def run(campaign: Settings) -> tuple[dict[str, Any], dict[str, float]]:
    """Returns the only trial, and the seconds before each workload's last window."""
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "c.yaml").write_text(json.dumps(campaign))
        measure([IBCCSWEEP, "run", "c.yaml", "-o", "results"], work)
        export = subprocess.run([IBCCSWEEP, "export", work / "results", "--format=json"], capture_output=True, check=True)
        reports = (work / "results/trials/000001").glob("*.out")
        warmups = {file.stem: float(re.findall(r"warmup_s=(\S+)", file.read_text())[0]) for file in reports}
    return json.loads(export.stdout)[0], warmups


def errors_of(case: Case, first_window: float) -> dict[int, list[float]]:
    """For each incast that is called settled, the share by which each of its figures is off."""
    trial, warmups = run(campaign_for(case, {senders: {"simulate": case.simulate} for senders in SENDERS}))
    longer: dict[int, Settings] = {}
    for senders in SENDERS:
        if trial[f"incast{senders}_settled"]:
            warmup = warmups[f"incast{senders}"]
            window = warmup + 0.75 * first_window  # Each window is as long as the first and all before it.
            longer[senders] = {"simulate": f"{10 * window:.6f}s", "model": {"warmup": f"{10 * warmup:.6f}s"}}
    truth = run(campaign_for(case, longer))[0] if longer else {}
    return {
        senders: [abs(trial[name] / truth[name] - 1) for name in (f"incast{senders}_all_{f}" for f in FIGURES)]
        for senders in longer
    }


def policy_settings(policy: Path) -> Settings:
    """A policy names most parameters as a campaign does, and gives all three marking profiles the same values."""
    renamed = {"min": "mark_min", "max": "mark_max", "percent": "mark_percent"}
    values = re.findall(r"^\s*(\w+)\s*:\s*(\d+)\s*$", policy.read_text(), re.MULTILINE)
    return {renamed.get(name, name): int(value) for name, value in values if name != "sl_profiles"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("policies", type=Path, nargs="*")
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    usual: Settings = {"from": "2ms", "to": "64ms"}
    cases = [Case(file.name, {"settings": policy_settings(file)}, usual | {"to": "512ms"}) for file in arguments.policies]
    for kind in (random_dcqcn, random_standard):
        cases += [Case(f"{kind.__name__} {n}", {"settings": kind(chance)}, usual) for n in range(RANDOM_SETTINGS)]

    errors: list[list[float]] = []
    for case in cases:
        found = errors_of(case, 0.002)
        errors += found.values()
        print(f"{case.name:20}", *(f"{max(found[n]):9.1%}" if n in found else "unsettled" for n in SENDERS), flush=True)
    print(f"{len(errors)} of {len(cases) * len(SENDERS)} incasts are called settled.")
    card = Scorecard()
    for figure, its_errors in zip(FIGURES, zip(*errors)):
        card.at_most(f"the largest error of a settled {figure}, in percent", 100 * max(its_errors), 10)
    card.finish()


if __name__ == "__main__":
    main()
