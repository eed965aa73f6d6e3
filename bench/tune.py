#!/usr/bin/env python3
"""What `tune` recommends under both mechanisms, judged by 200 workloads that it has never seen.

bench/tune.py [--tolerate SHARE] [--mechanism NAME] [--peer PROGRAM] DUMP...

bench/fabrics.py writes dumps to add to your own. The peer is the ibccsweep of release 1.1.0, whose
processor time is compared under the fabric's own mechanism.
"""

import argparse
import json
import tempfile
from pathlib import Path

from harness import IBCCSWEEP, Scorecard, measure
from job_judge import Judge

WORKLOADS = 200


def assess(dump: Path, mechanism: str, tolerate: str, work: Path, card: Scorecard) -> float:
    """Returns the processor time that `tune` took."""
    tuned = work / f"{dump.stem}-{mechanism}"
    cost = measure([IBCCSWEEP, "tune", dump, "--mechanism", mechanism, "--tolerate", tolerate, "-o", tuned], work)
    answer = json.loads((tuned / "tune.json").read_text())
    print(f"\n{dump.name}, {mechanism}: {answer['recommendation']}, {cost.cpu:.0f} s of processor time")
    for option in answer["options"][1:]:
        print(f"        {option['name']}: {1 + option['gain']:.2f} times, and loses {option['worst_loss']:.1%} in {option['worst_case']}")
    gains = dict.fromkeys(["one", "eight", "thirty_two", "slow"], 1.0)
    if answer["recommendation"] != "keep":
        judge = Judge(tuned)
        losses = judge.losses(tuned / "tuned.conf", WORKLOADS, 1)
        beyond = [loss for loss in losses if loss.share > answer["worst_loss"] + 0.05]
        card.at_most(f"workloads that lose 5 points more than was stated; the worst loses {losses[0].share:.1%}", len(beyond), 0)
        for loss in beyond:
            groups = [{key: len(value) if isinstance(value, list) else value for key, value in group.items()} for group in loss.workload["flows"].values()]
            print(f"        {loss.share:.1%}{', beside a greater gain' if loss.beside_greater_gain else ''}: {groups}")
        gains = judge.victim_gains(tuned / "tuned.conf")
    for case, gain in gains.items():
        if mechanism == "dcqcn":
            card.at_least(f"the gain of a victim, case {case}", gain, 3)
    return cost.cpu


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--tolerate", default="3%")
    parser.add_argument("--mechanism", choices=["standard", "dcqcn"])
    parser.add_argument("--peer", type=Path)
    parser.add_argument("dumps", type=Path, nargs="+")
    options = parser.parse_args()
    card = Scorecard()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for dump in [Path(name).resolve() for name in options.dumps]:
            mechanisms = [options.mechanism] if options.mechanism else ["standard", "dcqcn"]
            seconds = {mechanism: assess(dump, mechanism, options.tolerate, work, card) for mechanism in mechanisms}
            if options.peer:
                peer = measure([options.peer.resolve(), "tune", dump, "-o", f"{dump.stem}-peer"], work)
                mechanism = json.loads((work / f"{dump.stem}-peer" / "tune.json").read_text())["mechanism"]
                card.at_most(f"processor time under {mechanism}, as a multiple of the peer's {peer.cpu:.0f} s", seconds[mechanism] / peer.cpu, 1.5)
    card.finish()


if __name__ == "__main__":
    main()
