#!/usr/bin/env python3
"""The adaptive search against random search, Optuna's TPE and GP samplers and SMAC3, with whole grids as the truth.

Run it with a Python that has them:
  micromamba create -p yardstick -c conda-forge optuna pytorch-cpu scipy smac
  yardstick/bin/python bench/search.py

Each grid is simulated once. ibccsweep then runs as a user would run it, on a workload that looks its
point up in that table, and is judged by the true score of the point that `best` names. Its budget
also pays for baselines and confirmation. The others name the best score that they saw.

The target is to be behind no yardstick by more than the standard error. Where a yardstick comes within
2% of the best for 18 of the 20 seeds in 100 trials, the search must do so too.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import mean, median, stdev
from typing import Any

from harness import IBCCSWEEP, PROJECT, Command, Scorecard
from yardsticks import YARDSTICKS

SEEDS = range(1, 21)
MOST_SEEDS = 18
BUDGETS = (60, 100)
SCENARIOS = (
    PROJECT / "experiments/llnl-grid.yaml",
    PROJECT / "bench/scenarios/fat-tree-incast.yaml",
    PROJECT / "bench/scenarios/three-levels.yaml",
    PROJECT / "bench/scenarios/needle.yaml",
    PROJECT / "bench/scenarios/ddr-tree.yaml",
    PROJECT / "bench/scenarios/dcqcn.yaml",
)
NO_TARGET = "needle"  # it is there to show where the search fails


def ibccsweep(*arguments: str | Path) -> str:
    command: Command = [IBCCSWEEP, *arguments]
    return subprocess.run(command, check=True, text=True, capture_output=True).stdout


@dataclass
class Table:
    results: Path
    sweep: str  # the campaign's settings and axes, as YAML
    axes: dict[str, list[Any]]
    scores: list[float]  # by point
    baseline: float

    @property
    def name(self) -> str:
        return self.results.name

    def shortfall(self, point: int) -> float:
        return 1 - self.scores[point] / max(self.scores)


def simulate(campaign: Path, work: Path) -> Table:
    results = work / campaign.stem
    ibccsweep("run", campaign, "-o", results)
    rows = json.loads(ibccsweep("export", results, "--format", "json"))
    scores = {row["point"]: row["score"] for row in rows}
    sweep = re.findall(r"^settings:.*?(?=^workloads:)", campaign.read_text(), re.DOTALL | re.MULTILINE)
    axes = json.loads(ibccsweep("plan", campaign, "--json"))["axes"]
    return Table(results, sweep[0], axes, [scores[n] for n in range(len(rows) - 1)], scores[None])


def run_search(table: Table, budget: int, noise: float, seed: int, work: Path) -> Path:
    """Line n of `scores` is point n - 2's; the first is the baseline's. Each trial has its own noise."""
    chance = random.Random(seed)
    (work / "scores").write_text("".join(f"{score}\n" for score in [table.baseline, *table.scores]))
    (work / "noise").write_text("".join(f"{chance.gauss(1, noise)}\n" for _ in range(budget)))
    look_up = (
        'NR == FNR { if (FNR == t) f = $1; next } FNR == (p == "" ? 1 : p + 2) { print "is", $1 * f; exit }'
    )
    files = ["{{campaign_dir}}/noise", "{{campaign_dir}}/scores"]
    command = ["awk", "-v", "t={{trial}}", "-v", "p={{point}}", look_up, *files]
    (work / "c.yaml").write_text(
        f"site: {PROJECT}/configs/model.yaml\n{table.sweep}"
        f"workloads: [{{name: w, command: {json.dumps(command)}, metrics: {{x: 'is (.*)'}}}}]\n"
        f"objective: {{maximize: w_x}}\nsearch: {{method: adaptive, budget: {budget}, seed: {seed}}}\n"
    )
    ibccsweep("run", work / "c.yaml", "-o", work / "r")
    return work / "r"


def adaptive(table: Table, noise: float, seed: int) -> list[int]:
    named = []
    for budget in BUDGETS:
        with tempfile.TemporaryDirectory() as work:
            results = run_search(table, budget, noise, seed, Path(work))
            named.append(int(json.loads(ibccsweep("best", results, "--json"))["point"]))
    return named


def yardstick(name: str, table: Table, noise: float, seed: int) -> list[int]:
    chance = random.Random(seed)
    seen: list[tuple[float, int]] = []

    def score(point: int) -> float:
        seen.append((table.scores[point] * chance.gauss(1, noise), point))
        return seen[-1][0]

    YARDSTICKS[name](table.axes, score, max(BUDGETS), seed)
    return [max(seen[:budget])[1] for budget in BUDGETS]


def kept_yardstick(name: str, table: Table, noise: float, seed: int) -> list[int]:
    """The slow ones take ten seconds a run, so their answers stay beside the grid."""
    file = table.results.with_name("yardsticks") / f"{table.name}-{name}-{noise:g}-{seed}.json"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(yardstick(name, table, noise, seed)))
    return list(json.loads(file.read_text()))


def compare(card: Scorecard, table: Table, noise: float, others: list[str], pool: ProcessPoolExecutor) -> None:
    runs = {"adaptive": [pool.submit(adaptive, table, noise, seed) for seed in SEEDS]}
    runs |= {name: [pool.submit(kept_yardstick, name, table, noise, seed) for seed in SEEDS] for name in others}
    for index, budget in enumerate(BUDGETS):
        shortfalls = {name: [table.shortfall(run.result()[index]) for run in own] for name, own in runs.items()}
        hits = {name: sum(each <= 0.02 for each in own) for name, own in shortfalls.items()}
        case = f"{table.name}, {noise:.0%} noise, {budget} trials"
        print(case, *(f"{name} {mean(own):.2%} ({hits[name]})" for name, own in shortfalls.items()), sep="; ", flush=True)
        if table.name == NO_TARGET:
            continue
        for name in others:
            leads = [100 * (theirs - ours) for theirs, ours in zip(shortfalls[name], shortfalls["adaptive"])]
            error = stdev(leads) / len(leads) ** 0.5
            card.at_least(f"lead over {name} in % of the best, plus its standard error", mean(leads) + error, 0)
        if budget == max(BUDGETS) and any(hits[name] >= MOST_SEEDS for name in others):
            card.at_least("seeds within 2%, where a yardstick reaches the target", hits["adaptive"], MOST_SEEDS)


def milliseconds_to_choose(table: Table) -> float:
    """From the start of one trial to that of the next, so with the trial itself."""
    with tempfile.TemporaryDirectory() as work:
        results = run_search(table, 260, 0.03, 1, Path(work))
        rows = json.loads(ibccsweep("export", results, "--format", "json"))
    starts = [datetime.fromisoformat(row["started"].rstrip("Z")) for row in rows[208:230]]
    return median((b - a).total_seconds() * 1000 for a, b in zip(starts, starts[1:]))


def main(scratch: Path) -> None:
    names = [campaign.stem for campaign in SCENARIOS]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", nargs="?", type=Path, default=scratch, help="to keep the grids and the yardsticks' answers in")
    parser.add_argument("--scenarios", nargs="+", choices=names, default=names)
    parser.add_argument("--yardsticks", nargs="*", choices=list(YARDSTICKS), default=list(YARDSTICKS))
    parser.add_argument("--noises", nargs="+", type=float, default=[0, 0.03])
    chosen = parser.parse_args()

    card = Scorecard()
    tables = [simulate(campaign, chosen.directory) for campaign in SCENARIOS if campaign.stem in chosen.scenarios]
    card.at_most("ms to choose a point after 200", milliseconds_to_choose(tables[0]), 50)
    print("Mean shortfall from the grid's best (and seeds within 2%):")
    os.environ["OMP_NUM_THREADS"] = "1"  # each core has a search of its own
    with ProcessPoolExecutor() as pool:
        for table in tables:
            for noise in chosen.noises:
                compare(card, table, noise, chosen.yardsticks, pool)
    card.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
