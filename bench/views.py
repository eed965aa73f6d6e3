#!/usr/bin/env python3
"""What the views of 100,000 trials cost, beside Python's `json.loads` of the same lines.

The records are those of one real run of experiments/llnl-grid.yaml, used again in two shapes: as
further rounds of its points, and as the single trials of as many points as there are records.
"""

import json
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import median
from typing import Any

from harness import IBCCSWEEP, PROJECT, Scorecard, measure

TRIALS = 100_000
ROUNDS = 7
# The most CPU time that each may take, as a multiple of the parse, and the most MB.
TARGETS = {"list --top 10": (1.5, 300), "best": (1.5, 300), "status": (1.5, 300), "report": (3, None)}
WITHOUT_TARGET = ("list", "list --trials --sort score", "list --heatmap ccti_timer,marking_rate")

Record = dict[str, Any]


@dataclass(frozen=True)
class Usage:
    cpu: float
    megabytes: float


def as_rounds(run: Record, trials: list[Record]) -> Iterator[Record]:
    yield run
    for number in range(TRIALS):
        round_, place = divmod(number, len(trials))
        yield trials[place] | {"trial": number + 1, "repeat": round_ + 1}


def as_points(run: Record, trials: list[Record]) -> Iterator[Record]:
    """Gives the sweep one more axis, which changes fastest, with a value for each round."""
    rounds = -(-TRIALS // len(trials))
    axis = {"name": "var_round", "dimension": len(run["axes"]), "values": list(range(rounds))}
    yield run | {"axes": [*run["axes"], axis]}
    for number in range(TRIALS):
        round_, place = divmod(number, len(trials))
        trial: Record = trials[place] | {"trial": number + 1}
        trial["axes"] = trial["axes"] | {"var_round": round_}
        if "point" in trial:
            trial["point"] = trial["point"] * rounds + round_
        yield trial


def write_results(directory: Path, source: Path, records: Iterable[Record]) -> None:
    directory.mkdir()
    (directory / "trials").symlink_to(source / "trials")
    with (directory / "index.jsonl").open("w") as log:
        for record in records:
            print(json.dumps(record, separators=(",", ":")), file=log)


def parse_seconds(lines: list[str]) -> float:
    """Only `json.loads` is timed: the lines were read before, and no record is kept."""
    start = time.process_time()
    for line in lines:
        json.loads(line)
    return time.process_time() - start


def usage_of(view: str, directory: Path) -> Usage:
    name, *flags = view.split()
    work = directory.parent
    cost = measure(["/usr/bin/time", "-f", "%M", "-o", "peak", IBCCSWEEP, name, directory, *flags], work)
    return Usage(cost.cpu, int((work / "peak").read_text()) * 1024 / 1e6)


def score_views(directory: Path, card: Scorecard) -> None:
    log = directory / "index.jsonl"
    lines = log.read_text().splitlines()
    print(f"\n{TRIALS:,} trials as {directory.name}, in {log.stat().st_size / 1e6:.0f} MB")
    for view, (most_ratio, most_megabytes) in TARGETS.items():
        # In pairs, since the speed of a shared machine changes within seconds.
        pairs = [(parse_seconds(lines), usage_of(view, directory)) for _ in range(ROUNDS)]
        parse = median(seconds for seconds, _ in pairs)
        cpu = median(usage.cpu for _, usage in pairs)
        ratio = median(usage.cpu / seconds for seconds, usage in pairs)
        megabytes = max(usage.megabytes for _, usage in pairs)
        card.at_most(f"{view} ({cpu:.2f} s, {megabytes:.0f} MB) over json.loads ({parse:.2f} s)", ratio, most_ratio)
        if most_megabytes:
            card.at_most(f"{view}, MB", megabytes, most_megabytes)
    for view in WITHOUT_TARGET:
        usage = usage_of(view, directory)
        print(f"        {view}, run once: {usage.cpu:.2f} s, {usage.megabytes:.0f} MB")
    print(f"        The report has {(directory / 'report.html').stat().st_size / 1e6:.1f} MB.")


def main(work: Path) -> None:
    card = Scorecard()
    grid = work / "grid"
    measure([IBCCSWEEP, "run", PROJECT / "experiments/llnl-grid.yaml", "-o", grid], work)
    card.at_most("MB in the report of 2,808 points", (grid / "report.html").stat().st_size / 1e6, 5)
    header, run, *trials = map(json.loads, (grid / "index.jsonl").read_text().splitlines())
    for name, shape in (("rounds", as_rounds), ("points", as_points)):
        write_results(work / name, grid, chain([header], shape(run, trials)))
        score_views(work / name, card)
    card.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
