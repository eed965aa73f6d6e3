#!/usr/bin/env python3
"""The CPU time of a trial of /bin/true on a model fabric, against a shell loop and JUBE."""

import tempfile
from pathlib import Path
from statistics import median

from harness import IBCCSWEEP, PROJECT, Scorecard, measure

ROUNDS = 5


def ibccsweep(points: int, work: Path) -> float:
    (work / "c.yaml").write_text(
        f"site: {PROJECT}/configs/model.yaml\n"
        f"sweep: {{marking_rate: {{from: 1, to: {points}}}}}\n"
        "baselines: []\n"
        "workloads: [{name: w, command: [/bin/true]}]\n"
    )
    return measure([IBCCSWEEP, "run", "c.yaml", "-o", "results"], work).cpu / points


def shell_loop(points: int, work: Path) -> float:
    """The barest loop there is: it keeps no directory, output or record."""
    loop = f"for ((i = 0; i < {points}; i++)); do /bin/true; done"
    return measure(["bash", "-c", loop], work).cpu / points


def jube(points: int, work: Path) -> float:
    values = ",".join(str(value) for value in range(points))
    (work / "j.xml").write_text(
        '<jube><benchmark name="b" outpath="results">'
        f'<parameterset name="p"><parameter name="rate">{values}</parameter></parameterset>'
        '<step name="w"><use>p</use><do>/bin/true</do></step></benchmark></jube>'
    )
    return measure(["jube", "run", "j.xml"], work).cpu / points


def main(work: Path) -> None:
    cases = {
        "shell loop": (shell_loop, 500),
        "500 points": (ibccsweep, 500),
        "5,000 points": (ibccsweep, 5000),
        "JUBE": (jube, 500),
    }
    samples: dict[str, list[float]] = {name: [] for name in cases}
    for number in range(ROUNDS):
        for name, (runner, points) in cases.items():
            if runner is not jube or number == 0:
                samples[name].append(runner(points, Path(tempfile.mkdtemp(dir=work))) * 1e3)

    cost = {name: median(values) for name, values in samples.items()}
    for name, values in samples.items():
        print(f"{name}: {cost[name]:.3f} ms a point ({min(values):.3f}-{max(values):.3f})")
    card = Scorecard()
    card.at_most("ibccsweep / shell loop", cost["500 points"] / cost["shell loop"], 3)
    card.at_least("JUBE / ibccsweep", cost["JUBE"] / cost["500 points"], 50)
    card.at_most("a trial at 5,000 points / at 500", cost["5,000 points"] / cost["500 points"], 1)
    card.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
