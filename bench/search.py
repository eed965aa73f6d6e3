#!/usr/bin/env python3
"""The adaptive search against random search and Optuna's TPE, with whole grids as the truth.

Run it with a Python that has Optuna:
  micromamba create -p yardstick -c conda-forge optuna
  yardstick/bin/python bench/search.py [DIRECTORY_TO_KEEP_THE_GRIDS_IN]

Each grid is simulated once. ibccsweep then runs as a user would run it, on a workload that looks its
point up in that table, and is judged by the true score of the point that `best` names. Its budget
also pays for baselines and confirmation. The others name the best score that they saw.
"""

import importlib
import json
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

SEEDS = range(1, 21)
BUDGETS = (60, 100)
NOISES = (0.0, 0.03)
SCENARIOS = (
    PROJECT / "experiments/llnl-grid.yaml",
    PROJECT / "bench/scenarios/fat-tree-incast.yaml",
    PROJECT / "bench/scenarios/three-levels.yaml",
    PROJECT / "bench/scenarios/needle.yaml",
)
NO_TARGET = "needle"  # it is there to show where the search fails


def ibccsweep(*arguments: str | Path) -> str:
    command: Command = [IBCCSWEEP, *arguments]
    return subprocess.run(command, check=True, text=True, capture_output=True).stdout


@dataclass
class Table:
    name: str
    sweep: str  # the campaign's settings and axes, as YAML
    axes: dict[str, list[Any]]
    scores: list[float]  # by point
    baseline: float

    def shortfall(self, point: int) -> float:
        return 1 - self.scores[point] / max(self.scores)


def simulate(campaign: Path, work: Path) -> Table:
    results = work / campaign.stem
    ibccsweep("run", campaign, "-o", results)
    rows = json.loads(ibccsweep("export", results, "--format", "json"))
    scores = {row["point"]: row["score"] for row in rows}
    sweep = re.findall(r"^settings:.*?(?=^workloads:)", campaign.read_text(), re.DOTALL | re.MULTILINE)
    axes = json.loads(ibccsweep("plan", campaign, "--json"))["axes"]
    return Table(campaign.stem, sweep[0], axes, [scores[n] for n in range(len(rows) - 1)], scores[None])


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


def best_seen(seen: list[tuple[float, int]]) -> list[int]:
    return [max(seen[:budget])[1] for budget in BUDGETS]


def at_random(table: Table, noise: float, seed: int) -> list[int]:
    chance = random.Random(seed)
    points = chance.sample(range(len(table.scores)), max(BUDGETS))
    return best_seen([(table.scores[point] * chance.gauss(1, noise), point) for point in points])


def tpe(table: Table, noise: float, seed: int) -> list[int]:
    """With its defaults. Numeric axes are given to it in their order, and the others as categories."""
    optuna = importlib.import_module("optuna")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    chance = random.Random(seed)
    seen: list[tuple[float, int]] = []

    def objective(trial: Any) -> float:
        point = 0
        for name, values in table.axes.items():
            if isinstance(values[0], str):
                place = trial.suggest_categorical(name, list(range(len(values))))
            else:
                place = trial.suggest_int(name, 0, len(values) - 1)
            point = point * len(values) + place
        seen.append((table.scores[point] * chance.gauss(1, noise), point))
        return seen[-1][0]

    sampler = optuna.samplers.TPESampler(seed=seed)
    optuna.create_study(direction="maximize", sampler=sampler).optimize(objective, max(BUDGETS))
    return best_seen(seen)


def compare(card: Scorecard, table: Table, noise: float, pool: ProcessPoolExecutor) -> None:
    methods = (adaptive, tpe, at_random)
    runs = [[pool.submit(method, table, noise, seed) for seed in SEEDS] for method in methods]
    for index, budget in enumerate(BUDGETS):
        shortfalls = [[table.shortfall(run.result()[index]) for run in own] for own in runs]
        hits = [sum(each <= 0.02 for each in own) for own in shortfalls]
        case = f"{table.name}, {noise:.0%} noise, {budget} trials"
        print(case, *(f"{m.__name__} {mean(s):.2%} ({h})" for m, s, h in zip(methods, shortfalls, hits)), sep="; ")
        if table.name == NO_TARGET:
            continue
        leads = [100 * (theirs - ours) for theirs, ours in zip(min(shortfalls[1:], key=mean), shortfalls[0])]
        error = stdev(leads) / len(leads) ** 0.5
        card.at_least(f"{case}: lead over both, in % of the best, +/- {error:.2f}", mean(leads), 0.001)
        if budget == max(BUDGETS) and noise == 0:
            card.at_least(f"{case}: seeds within 2%", hits[0], 17)


def milliseconds_to_choose(table: Table) -> float:
    """From the start of one trial to that of the next, so with the trial itself."""
    with tempfile.TemporaryDirectory() as work:
        results = run_search(table, 260, 0.03, 1, Path(work))
        rows = json.loads(ibccsweep("export", results, "--format", "json"))
    starts = [datetime.fromisoformat(row["started"].rstrip("Z")) for row in rows[208:230]]
    return median((b - a).total_seconds() * 1000 for a, b in zip(starts, starts[1:]))


def main(work: Path) -> None:
    card = Scorecard()
    tables = [simulate(campaign, work) for campaign in SCENARIOS]
    card.at_most("ms to choose a point after 200", milliseconds_to_choose(tables[0]), 50)
    print("Mean shortfall from the grid's best (and seeds within 2%):")
    with ProcessPoolExecutor() as pool:
        for table in tables:
            for noise in NOISES:
                compare(card, table, noise, pool)
    card.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
