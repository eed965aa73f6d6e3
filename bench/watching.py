"""What the benchmarks of `hotspots` share. All but `in_emulator` run inside the emulator."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, measure


def in_emulator(topology: str, *arguments: object) -> Any:
    """Runs this benchmark again on an emulated fabric, with `--inside`, and returns the JSON that it prints."""
    fabric = os.path.abspath(topology) if os.path.exists(topology) else topology
    inside = [sys.executable, os.path.abspath(sys.argv[0]), "--inside", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as work:
        return json.loads(subprocess.check_output([str(IBCCSWEEP), "emulate", fabric, "--", *inside], cwd=work))


def route() -> None:
    """Has OpenSM route the fabric, and writes site.yaml for it."""
    Path("site.yaml").write_text("fabric: {kind: hardware}\n")
    measure(["opensm", "--once", "-f", "opensm.log"], Path.cwd())


def named_hosts() -> list[str]:
    """The hosts that have named their adapters, in the order of their names."""
    ports = subprocess.check_output(["ibnetdiscover", "--ports"], text=True, errors="replace")
    names = set(re.findall(r"(?m)^CA .*\( '(?!MT\d|Mellanox|QLogic)(\S+) [^']*' - '", ports))
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(9), name))


def console_lines(workload: dict[str, Any]) -> str:
    """What `ibccsweep load` would tell the emulator for this workload, so that it can be told at an exact time."""
    Path("load.yaml").write_text(json.dumps({"workloads": [{"name": "w", **workload}]}))
    lines = Path("lines").resolve()
    lines.write_text("")
    measure(["env", f"IBCCSWEEP_CONSOLE={lines}", IBCCSWEEP, "load", "load.yaml"], Path.cwd())
    return lines.read_text()


def tell_console(lines: str) -> None:
    Path(os.environ["IBCCSWEEP_CONSOLE"]).write_text(lines)


def watch(*flags: str | Path) -> Any:
    return json.loads(subprocess.check_output([IBCCSWEEP, "hotspots", "site.yaml", "--json", "-q", *flags]))
