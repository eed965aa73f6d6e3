#!/usr/bin/env python3
"""`tune` on an emulated site whose devices it does not know, against `tune` that is told the truth.

bench/tune_hidden.py [FIRST_SEED SEEDS]

Both configs are judged under the true devices. A gain is the geometric mean of four victims' gains.
Two seeds run at a time, since a site's trials use only one core.
"""

import json
import random
import re
import shutil
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, PROJECT, Scorecard, measure
from job_judge import Judge


@dataclass(frozen=True)
class Outcome:
    gain: float
    true_gain: float
    loss: float
    trials: int


def tune_on_site(work: Path, devices: dict[str, Any]) -> tuple[dict[str, Any], int]:
    """The answer, and how many trials were measured."""
    work.mkdir()
    for name in ("dcqcn.topo", "rehearsal-opensm.sh"):
        shutil.copy(PROJECT / "configs" / name, work)
    (work / "site.yaml").write_text((PROJECT / "configs" / "rehearsal.yaml").read_text().replace("h[1-7]", "h[1-9]"))
    (work / "devices.yaml").write_text(json.dumps(devices))
    script = f"sh rehearsal-opensm.sh restart && {IBCCSWEEP} tune site.yaml --mechanism dcqcn -o site --yes"
    measure([IBCCSWEEP, "emulate", "dcqcn.topo", "--devices", "devices.yaml", "--", "sh", "-c", script], work)
    return json.loads((work / "site" / "tune.json").read_text()), len(list((work / "site").glob("**/trials/*/opensm.conf")))


def one_seed(work: Path, seed: int) -> Outcome:
    draw = random.Random(f"devices {seed}")
    buffer, threshold, delay = (4 ** draw.uniform(-1, 1) for _ in range(3))
    truth = {"buffer": f"{round(128 * buffer)}KiB", "threshold_scale": round(threshold, 2), "delay": f"{round(150 * delay)}ns"}
    answer, trials = tune_on_site(work, {**truth, "noise": "3%"})
    fabric = {"kind": "model", "topology": "dcqcn.topo", "routes": "minhop", "model": {**truth, "mtu": 4096, "routing": "static"}}
    (work / "told.yaml").write_text(json.dumps({"fabric": fabric}))
    measure([IBCCSWEEP, "tune", "told.yaml", "--mechanism", "dcqcn", "-o", "told"], work)

    judge = Judge(work / "told", truth)
    site, told = (work / name / "tuned.conf" for name in ("site", "told"))
    gains = [statistics.geometric_mean(judge.victim_gains(config, f"victims-{config.parent.name}").values()) if config.exists() else 1 for config in (site, told)]
    outcome = Outcome(gains[0], gains[1], judge.losses(site, 50, seed)[0].share if site.exists() else 0, trials)
    fit = re.search(r"best with (.*?) a cable.*explains (\d+%)", " ".join(answer["evidence"]))
    print(f"        {truth} is fitted as {fit.groups() if fit else None}")
    print(f"          {answer['recommendation']} after {trials} trials; gain {outcome.gain:.2f} of {outcome.true_gain:.2f}; worst loss {outcome.loss:.1%}", flush=True)
    return outcome


def main(seeds: range, work: Path) -> None:
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda seed: one_seed(work / str(seed), seed), seeds))
    card = Scorecard()
    with_gain = sum(each.true_gain > 1.1 for each in outcomes)
    reached = sum(each.gain >= 0.8 * each.true_gain for each in outcomes)
    card.at_least(f"share of seeds with 80% of the gain; {with_gain} of {len(seeds)} have any", reached / len(seeds), 0.8)
    card.at_most("seeds that deploy a loss of over 5%", sum(each.loss > 0.05 for each in outcomes), 0)
    card.at_most("most trials", max(each.trials for each in outcomes), 300)
    answer, trials = tune_on_site(work / "unmarking", {"marking": False, "noise": "3%"})
    card.at_most("trials until it says that switches never mark", trials if "CC does not act" in answer["verdict"] else float("inf"), 10)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) not in (1, 3):
        sys.exit(__doc__)
    first, count = map(int, sys.argv[1:] or (1, 20))
    with tempfile.TemporaryDirectory() as scratch:
        main(range(first, first + count), Path(scratch))
