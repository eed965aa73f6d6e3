#!/usr/bin/env python3
"""Applying and verifying settings on emulated fat trees, against OpenSM alone and ibccquery."""

import fcntl
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness import IBCCSWEEP, Scorecard, measure

POINTS = 12
# Every point differs from every other in each attribute, so that each is sent to each port.
SWEEP = f"""
settings: {{service_levels: all}}
sweep:
  threshold: {{from: 1, to: {POINTS}}}
  ccti_timer: {{from: 1, to: {POINTS}}}
  cct: [{", ".join(f"{{name: t{i}, curve: linear, min_rate: {i + 1}%}}" for i in range(POINTS))}]
together: [[threshold, ccti_timer, cct]]
"""
UNCHANGED = f"settings: {{ccti_timer: 1}}\nrepeats: {POINTS}\n"


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("timed out")
        time.sleep(0.001)


def write_campaign(work: Path, name: str, apply: str, body: str, command: str) -> list[str]:
    (work / f"{name}.yaml").write_text(
        f"site: {{fabric: {{kind: hardware}}, subnet_manager: {{apply: {apply}}}}}\n"
        f"baselines: []\nworkloads: [{{name: w, command: {command}}}]\n{body}"
    )
    return [str(IBCCSWEEP), "run", f"{name}.yaml", "-o", name, "--yes"]


def trial_times(
    work: Path, name: str, apply: str, body: str, command: str = "[/bin/true]"
) -> tuple[float, float]:
    """The median time to apply and verify, and that of a whole trial with no traffic."""
    measure(write_campaign(work, name, apply, body, command), work)
    rows = sqlite3.connect(work / name / "index.db").execute(
        "SELECT steps.seconds, trials.seconds FROM steps JOIN trials USING (trial) "
        "WHERE kind = 'apply' AND trial > 1"
    )
    applies, wholes = zip(*rows)
    return float(median(applies)), float(median(wholes))


def busy_switches(work: Path, switches: int) -> str:
    """A command that makes every switch count a wait, so that a trial must ask all their ports."""
    (work / "waits.sh").write_text(
        f"for s in $(seq {switches}); do echo counter s$s 1 PortCounters.PortXmitWait=$1; done"
        ' >"$IBCCSWEEP_CONSOLE"\n'
    )
    return '[sh, "{{campaign_dir}}/waits.sh", "{{trial}}"]'


def opensm_alone(work: Path) -> float:
    """From SIGHUP to OpenSM's SUBNET UP, over the same points."""
    (work / "alone.yaml").write_text(SWEEP)
    (work / "base.conf").write_text("force_log_flush TRUE\nsweep_interval 0\n")
    measure([IBCCSWEEP, "generate", "alone.yaml", "--base", "base.conf", "-o", "g"], work)
    live, log = work / "live.conf", work / "opensm.log"
    log.touch()
    shutil.copy(work / "g/conf/opensm_cc0.conf", live)
    times = []
    opensm = subprocess.Popen(["opensm", "-F", live, "-f", log], stdout=subprocess.DEVNULL)
    with log.open() as news:
        wait_until(lambda: "SUBNET UP" in news.read())
        for point in range(1, POINTS):
            time.sleep(0.2)
            news.read()
            os.replace(work / f"g/conf/opensm_cc{point}.conf", live)
            start = time.perf_counter()
            opensm.send_signal(signal.SIGHUP)
            wait_until(lambda: "SUBNET UP" in news.read())
            times.append(time.perf_counter() - start)
    opensm.terminate()
    opensm.wait()
    return median(times)


def ibccquery(work: Path, hosts: int, switches: int) -> float:
    loop = (
        f"for lid in $(seq {hosts}); do ibccquery CS $lid; ibccquery CT $lid; done; "
        f"for lid in $(seq {hosts + 1} {hosts + switches}); do ibccquery SS $lid; done"
    )
    return measure(["bash", "-ec", loop], work).wall


def inspection(work: Path) -> float:
    """The whole command with its discovery, on ports that hold the last config of `opensm_alone`."""
    (work / "site.yaml").write_text("fabric: {kind: hardware}\n")
    return median(measure([IBCCSWEEP, "inspect", "site.yaml", "--against", "live.conf"], work).wall for _ in range(3))


def restore_after_sigkill(work: Path) -> float:
    command = write_campaign(work, "kill", "reload", "", "[sh, -c, 'touch ../../up; sleep 300']")
    run = subprocess.Popen(command, cwd=work, stderr=subprocess.DEVNULL)
    wait_until((work / "kill" / "up").exists)
    state = Path(os.environ["IBCCSWEEP_EMULATED"]) / "state"
    start = time.perf_counter()
    run.kill()
    run.wait()
    with next(state.glob("*.lock")).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
    if any(state.glob("*.journal")):
        sys.exit("the guardian did not restore the fabric")
    return time.perf_counter() - start


def measure_fabric(radix: int) -> dict[str, float]:
    """Runs inside the emulator."""
    work = Path.cwd()
    hosts, switches = radix * radix // 2, radix * 3 // 2
    figures = {"ports": float(hosts + switches), "opensm alone": opensm_alone(work)}
    figures["inspect"] = inspection(work)
    figures["reload"], _ = trial_times(work, "reload", "reload", SWEEP)
    figures["direct"], figures["whole trial"] = trial_times(work, "direct", "direct", SWEEP)
    _, figures["busy trial"] = trial_times(work, "busy", "direct", SWEEP, busy_switches(work, switches))
    figures["read-back"], _ = trial_times(work, "same", "reload", UNCHANGED)
    figures["ibccquery"] = ibccquery(work, hosts, switches)
    figures["restore"] = restore_after_sigkill(work)
    return figures


def on_fat_tree(radix: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as work:
        tree = f"{{fat_tree: {{radix: {radix}}}}}"
        inside = [sys.executable, os.path.abspath(__file__), str(radix)]
        text = subprocess.check_output([str(IBCCSWEEP), "emulate", tree, "--", *inside], cwd=work)
    figures: dict[str, float] = json.loads(text)
    times = (f"{name} {value:.3f} s" for name, value in figures.items() if name != "ports")
    print(f"{radix * radix // 2} hosts: {', '.join(times)}")
    return figures


def main() -> None:
    small, large = on_fat_tree(36), on_fat_tree(64)
    card = Scorecard()
    card.at_most("reload and verify / OpenSM alone", small["reload"] / small["opensm alone"], 1.25)
    card.at_least("reload / direct", small["reload"] / small["direct"], 5)
    card.at_least("ibccquery / read-back", small["ibccquery"] / small["read-back"], 50)
    card.at_most("whole direct trial / read-back", small["whole trial"] / small["read-back"], 4)
    print(f"the same with every switch busy: {small['busy trial'] / small['read-back']:.2f}")
    card.at_most("seconds to restore after SIGKILL", small["restore"], 10)
    card.at_most("reload at 2,048 hosts / OpenSM alone", large["reload"] / large["opensm alone"], 1.25)
    card.at_least("ibccquery / inspect at 2,048 hosts", large["ibccquery"] / large["inspect"], 50)
    for name in ("read-back", "direct", "whole trial"):
        growth = (large[name] / large["ports"]) / (small[name] / small["ports"])
        card.at_most(f"{name} per port at 2,048 hosts / at 648", growth, 1.25)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure_fabric(int(sys.argv[1]))))
    else:
        main()
