#!/usr/bin/env python3
"""`generate` against LLNL's Ruby script, for speed, memory and sameness of the 2,808 files."""

import argparse
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from harness import IBCCSWEEP, PROJECT, Scorecard, measure

ROUNDS = 5
BASE = "opensm_hyperion38.conf"  # the name that the script expects


def understood(config: Path) -> str:
    result = config.with_suffix(".understood")
    subprocess.run(["opensm", "-F", config, "-c", result], check=True, stdout=subprocess.DEVNULL)
    return result.read_text()


def count_differences(ours: Path, theirs: Path) -> int:
    names = sorted(os.listdir(theirs / "conf"))
    if names != sorted(os.listdir(ours / "conf")):
        return len(names)

    def differs(name: str) -> bool:
        return understood(ours / "conf" / name) != understood(theirs / "conf" / name)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        configs = sum(pool.map(differs, names))
    return configs + ((ours / "index").read_bytes() != (theirs / "index").read_bytes())


def main(script: Path, work: Path) -> None:
    text = script.read_text()
    (work / "script.rb").write_text(text[text.index("#!") :])
    measure(["opensm", "-F", "/dev/null", "-c", BASE], work)
    generate = [str(IBCCSWEEP), "generate", f"{PROJECT}/experiments/llnl-grid.yaml", "--base", BASE]

    times: dict[str, list[float]] = {"script": [], "cp -r": [], "generate": []}
    # Nothing is deleted between rounds: ext4 is slow to create files where it has just freed some.
    for number in range(ROUNDS):
        theirs, ours = work / f"theirs{number}", work / f"ours{number}"
        (theirs / "conf").mkdir(parents=True)
        shutil.copy(work / BASE, theirs)
        for name, command, directory in (
            ("script", ["ruby", "../script.rb", "2"], theirs),
            ("cp -r", ["cp", "-r", str(theirs), f"copy{number}"], work),
            ("generate", [*generate, "-o", str(ours)], work),
        ):
            os.sync()
            times[name].append(measure(command, directory).wall)
    measure(["time", "--format=%M", "--output=kilobytes", *generate, "-o", "memory"], work)

    for name, walls in times.items():
        print(f"{name}: {median(walls):.3f} s ({min(walls):.3f}-{max(walls):.3f})")
    card = Scorecard()
    card.at_least("script / generate", median(times["script"]) / median(times["generate"]), 25)
    card.at_most("peak memory, MB", int((work / "kilobytes").read_text()) * 1024 / 1e6, 30)
    card.at_most("files that differ", count_differences(ours, theirs), 0)
    card.finish()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path, help="your copy of opensm-cc-conf-gen.rb")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().script, Path(scratch))
