"""Plays random deploys, edits, moves and rollbacks on two subnets that share one opensm.conf.

    random_deploys.py standard|dcqcn FIRST_SEED COUNT

Once all is rolled back, the ports must hold what they did at first, and the config must differ from
the first only by the edits.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

MECHANISM = sys.argv[1]
HERE = Path.cwd()
LIVE = HERE / "etc/opensm.conf"
TOPOLOGY, PARAMETER = {"standard": ("two-switch.topo", "threshold"), "dcqcn": ("dcqcn.topo", "rpg_gd")}[MECHANISM]
POLICY = Path(os.environ["PROJECT"], "tests/releases/1.1.0/dcqcn/policy.conf").read_text()


class Subnet:
    """A shell within an emulator of its own. Both keep their state in one place, as on one host."""

    def __init__(self, name, first_digit):
        self.directory = HERE / name
        self.directory.mkdir()
        self.values = []
        dump = re.sub(r"([12])(0000[0-9a-f])\b", lambda found: str(first_digit + int(found[1])) + found[2],
                      Path(TOPOLOGY).read_text())
        (self.directory / "fabric.topo").write_text(dump)
        script = Path("rehearsal-opensm.sh").read_text().replace("touch rehearsal-opensm.conf", "")
        (self.directory / "rehearsal-opensm.sh").write_text(script.replace("rehearsal-opensm.conf", str(LIVE)))
        site = Path("rehearsal.yaml").read_text().replace("rehearsal-opensm.conf", str(LIVE))
        (self.directory / "site.yaml").write_text(site)
        self.shell = subprocess.Popen(["ibccsweep", "emulate", "fabric.topo", "--", "sh"], cwd=self.directory,
                                      stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.call('mkdir -p "$IBCCSWEEP_STATE_DIR"; rmdir "$IBCCSWEEP_EMULATED/state"; '
                  'ln -s "$IBCCSWEEP_STATE_DIR" "$IBCCSWEEP_EMULATED/state"')

    def call(self, command, statuses=(0,)):
        self.shell.stdin.write(f"{{ {command}; }} </dev/null >said 2>errors; echo $?\n")
        self.shell.stdin.flush()
        status = int(self.shell.stdout.readline())
        said, errors = ((self.directory / name).read_text() for name in ["said", "errors"])
        assert status in statuses, (command, status, said, errors)
        return said

    def held(self):
        found = json.loads(self.call("ibccsweep inspect site.yaml --json", (0, 1)))
        return [(group["kind"], group["settings"], len(group["ports"])) for group in found["groups"]]

    def held_values(self):
        return {settings[PARAMETER] for _, settings, _ in self.held() if PARAMETER in settings}


def make_offers():
    for value in [3, 7, 12]:
        Path("g.yaml").write_text(f"settings: {{{PARAMETER}: {value}}}\n")
        subprocess.run(["ibccsweep", "generate", "g.yaml", "-o", f"offer{value}"], check=True, capture_output=True)


def first_config(rng):
    if MECHANISM == "standard":
        return "sweep_interval 0\n" + rng.choice(["", "congestion_control FALSE\ncc_sw_cong_setting_threshold 0x00\n"])
    (HERE / "etc/own.policy").write_text(POLICY)
    return f"sweep_interval 0\nmlnx_congestion_control 2\ncongestion_control_policy_file {HERE}/etc/own.policy\n"


def roll_back(subnet):
    said = subnet.call("ibccsweep rollback site.yaml --yes")
    subnet.values.pop()
    assert ("still in force" in said) == bool(subnet.values), said
    if subnet.values:
        assert subnet.held_values() == {subnet.values[-1]}


def play(rng, subnets):
    shutil.rmtree("etc", ignore_errors=True)
    Path("etc").mkdir()
    expected = first_config(rng)
    Path("etc/real.conf").write_text(expected)
    LIVE.symlink_to("real.conf")
    for subnet in subnets:
        subnet.call("sh rehearsal-opensm.sh restart")
    at_first = [subnet.held() for subnet in subnets]

    for step in range(12):
        subnet = rng.choice(subnets)
        action = rng.choice(["deploy"] * 4 + ["rollback"] * 2 + ["edit", "redirect", "replace", "move site"])
        print(" ", subnet.directory.name, action, file=sys.stderr)
        if action == "deploy":
            value = rng.choice([value for value in [3, 7, 12] if [value] != subnet.values[-1:]])
            subnet.call(f"ibccsweep deploy ../offer{value}/conf/opensm_cc0.conf --site site.yaml --yes")
            subnet.values.append(value)
            assert subnet.held_values() == {value}
        elif action == "rollback" and subnet.values:
            roll_back(subnet)
        elif action == "edit":
            line = f"log_max_size {step} # an edit\n"
            expected = line + expected
            LIVE.write_text(line + LIVE.read_text())
        elif action in ["redirect", "replace"]:
            moved = HERE / f"etc/version{step}.conf"
            moved.write_text(LIVE.read_text())
            LIVE.unlink()
            LIVE.symlink_to(moved.name) if action == "redirect" else moved.rename(LIVE)
        elif action == "move site":
            subnet.directory = subnet.directory.rename(subnet.directory.with_name(subnet.directory.name + "-"))
            subnet.call(f"cd {subnet.directory}")

    while any(subnet.values for subnet in subnets):
        roll_back(rng.choice([subnet for subnet in subnets if subnet.values]))
    assert LIVE.read_text() == expected, LIVE.read_text()
    assert not list(Path("etc").glob(".*")) and not list(Path("etc").glob("*policy.conf*")), os.listdir("etc")
    for subnet, held in zip(subnets, at_first):
        subnet.call("ibccsweep rollback site.yaml --yes", (2,))
        subnet.call("sh rehearsal-opensm.sh restart")
        assert subnet.held() == held, (subnet.held(), held)


def main():
    first, count = map(int, sys.argv[2:])
    make_offers()
    subnets = [Subnet("a", 0), Subnet("b", 2)]
    try:
        for seed in range(first, first + count):
            print("seed", seed, file=sys.stderr)
            play(random.Random(seed), subnets)
    finally:
        for subnet in subnets:
            subnet.shell.communicate()
            shutil.rmtree(subnet.directory)  # The emulator cannot tidy a directory that has moved.


main()
