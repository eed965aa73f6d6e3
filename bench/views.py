#!/usr/bin/env python3
"""How `list` and `report` grow with the number of trials.

The records are those of one real run of experiments/llnl-grid.yaml, repeated as further rounds.
"""

import json
import tempfile
from pathlib import Path
from statistics import median

from harness import IBCCSWEEP, PROJECT, Command, Scorecard, measure

SIZES = (10_000, 100_000)
ROUNDS = 5


def repeated(source: Path, trials: int) -> Path:
    header, run, *records = (source / "index.jsonl").read_text().splitlines()
    directory = source.with_name(str(trials))
    directory.mkdir()
    (directory / "trials").symlink_to(source / "trials")
    with (directory / "index.jsonl").open("w") as log:
        print(header, run, sep="\n", file=log)
        for number in range(trials):
            round_, place = divmod(number, len(records))
            record = json.loads(records[place]) | {"trial": number + 1, "repeat": round_ + 1}
            print(json.dumps(record), file=log)
    return directory


def main(work: Path) -> None:
    card = Scorecard()
    measure([IBCCSWEEP, "run", PROJECT / "experiments/llnl-grid.yaml", "-o", "grid"], work)
    card.at_most("MB in the report of 2,808 points", (work / "grid/report.html").stat().st_size / 1e6, 5)
    directories = [repeated(work / "grid", size) for size in SIZES]
    for view in ("list", "list --trials --sort score", "list --heatmap ccti_timer,marking_rate", "report"):
        name, *flags = view.split()
        commands: list[Command] = [[IBCCSWEEP, name, directory, *flags] for directory in directories]
        # In turns, so that both sizes meet the same load on the machine.
        rounds = [[measure(command, work).cpu for command in commands] for _ in range(ROUNDS)]
        small, large = (median(times) for times in zip(*rounds))
        print(f"{view}: {small:.2f} s and {large:.2f} s")
        card.at_most(f"{view}: cost per trial, 100,000 over 10,000", large / small * SIZES[0] / SIZES[1], 1.25)
    print(f"The report of 100,000 trials has {(directories[1] / 'report.html').stat().st_size / 1e6:.1f} MB.")
    card.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
