#!/usr/bin/env python3
"""One flow of ibccsweep-verbs against ib_write_bw, and of ibccsweep-mpi against NetPIPE.

bench/traffic.py [mpi] [verbs]
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from harness import IBCCSWEEP, PROJECT, Command, Scorecard

ROUNDS = 7
SIZES = (4096, 65536, 1048576)
BIN = IBCCSWEEP.parent
GBPS_PER_MEBIBIT = 2**20 / 1e9

# Soft-RoCE is bound by the emulated processor, whose speed swings by half with the host's load. So
# the machine's clock counts its instructions, at 8 ns each.
os.environ["QEMU_OPTIONS"] = "-icount shift=3,sleep=off"
VERBS_ROUNDS = 3

# Both get perftest's default depth, 2 s of warm-up and a window of 8 s, and take turns.
VERBS_ROUND = """
export IBCCSWEEP_TOKEN=a-secret-for-the-benchmark
ours=({bin}/ibccsweep-verbs --local --flows 'from=a to=b size={size}' --warmup 2s --duration 8s)
"${{ours[@]}}" --rank 1 & "${{ours[@]}}" --rank 0; wait
peer=(ib_write_bw -F -x 1 -s {size} -D 12 -f 2)
"${{peer[@]}}" >/dev/null &
until ss -Hlt sport 18515 | grep -q .; do sleep 0.1; done
"${{peer[@]}}" 127.0.0.1; wait
"""


def output_of(command: Command, directory: Path) -> str:
    return subprocess.run(
        command, cwd=directory, check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ).stdout


def numbers(pattern: str, text: str, factor: float = 1) -> list[float]:
    return [float(found) * factor for found in re.findall(pattern, text, re.MULTILINE)]


def our_rates(text: str) -> list[float]:
    return numbers(r"^flow .* gbps=(\S+)", text)


def compare(card: Scorecard, what: str, ours: list[float], peer: list[float]) -> None:
    assert len(ours) == len(peer) > 0, (ours, peer)
    spread = [f"{median(rates):.4g} ({min(rates):.4g}-{max(rates):.4g})" for rates in (ours, peer)]
    print(f"{what}: {spread[0]} against {spread[1]} Gb/s")
    card.at_least(what, median(ours) / median(peer), 0.95)


def verbs(card: Scorecard, size: int, work: Path) -> None:
    script = VERBS_ROUND.format(bin=BIN, size=size) * VERBS_ROUNDS
    text = output_of([PROJECT / "tests/scenarios/in-softroce", "bash", "-c", script], work)
    peer = numbers(rf"^ {size} +\d+ +\S+ +(\S+)", text, 8 * GBPS_PER_MEBIBIT)
    compare(card, f"verbs / ib_write_bw, {size} bytes", our_rates(text), peer)


def mpirun(ranks: int, path: str) -> list[str]:
    """`path` is Open MPI's name of a transport: vader for shared memory, or tcp."""
    start = ["mpirun", "--allow-run-as-root", "-n", str(ranks), "--mca", "pml", "ob1"]
    return [*start, "--mca", "btl", f"self,{path}", "--mca", "btl_tcp_if_include", "lo"]


def mpi(card: Scorecard, path: str, size: int, work: Path) -> None:
    def run(command: Command) -> str:
        return output_of([*mpirun(2, path), *command], work)

    ours: list[float] = []
    peer: list[float] = []
    for _ in range(ROUNDS):
        flow = f"from=a to=b size={size}"
        ours += our_rates(run([BIN / "ibccsweep-mpi", "--flows", flow, "--duration", "1s"]))
        netpipe = ["NPopenmpi", "-l", str(size), "-u", str(size), "-p", "0"]
        peer += numbers(r"([\d.]+) Mbps in", run(netpipe), GBPS_PER_MEBIBIT)
    compare(card, f"mpi / NetPIPE, {path}, {size} bytes", ours, peer)


def main(work: Path) -> None:
    card = Scorecard()
    wanted = sys.argv[1:] or ["mpi", "verbs"]
    for path in ("vader", "tcp") if "mpi" in wanted else ():
        for size in SIZES:
            mpi(card, path, size, work)
    for size in SIZES[:2] if "verbs" in wanted else ():
        verbs(card, size, work)
    card.finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
