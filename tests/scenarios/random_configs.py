"""Gives random configs to every command that writes one. Run it within `ibccsweep emulate`.

    random_configs.py FIRST_SEED COUNT

`opensm -c` says what OpenSM makes of each file, before and after.
"""

import difflib
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

LIVE = Path("rehearsal-opensm.conf")
FLAGS = ["TRUE", "TRUE", "FALSE", "true", "yes", "1", "True", ""]
OPTIONS = {
    "qos": FLAGS,
    "reassign_lids": ["FALSE", "yes", "true"],
    "use_ucast_cache": FLAGS,
    "congestion_control": FLAGS + ["TRUE"] * 4,
    "routing_engine": ["minhop", "dor", "DOR", "(null)"],
    "sm_priority": ["5", "010", "0x3", "high", "5 6", "999"],
    "log_max_size": ["7", "1,5", ""],
    "sm_key": ["0x5ec2e75ec2e7"],
    "no_such_option": ["1"],
    "cc_sw_cong_setting_control_map": ["0x1f", "31", "0x15"],
    "cc_sw_cong_setting_threshold": ["9", "0x0f", "16", "010", "300"],
    "cc_sw_cong_setting_marking_rate": ["3", "70000", "0x10"],
    "cc_sw_cong_setting_victim_mask": ["0x1e", "F0", "all"],
    "cc_sw_cong_setting_credit_starvation_return_delay": ["1:5", "7", "5:20000"],
    "cc_ca_cong_setting_control_map": ["0xffff", "3", "0x10000"],
    "cc_ca_cong_setting_ccti_timer": ["0 150", "0x1 9", "1", "16 4", "0 1 2"],
    "cc_cct": ["0:0,0:1,0:2", "0:5", "0:1, 0:020", "4:1,0:16385", "0:1 0:2", "1,2", "(null)",
               ",".join(f"1:{10000 + i}" for i in range(128)), ",".join(["0:1"] * 130)],
}


def random_line(rng):
    name = rng.choice(list(OPTIONS))
    value = rng.choice(OPTIONS[name])
    if len(value) < 900:  # Any other line that OpenSM would cut is refused.
        name = rng.choice([name] * 8 + [name.upper(), name.title(), name + ":"])
    value = rng.choice([value] * 5 + [f'"{value}"'])
    line = rng.choice(["", "", " ", "\t"]) + name + rng.choice([" ", " ", "\t", "   "]) + value
    hidden = "#" + "-" * 1021 + "log_max_size 3"
    return rng.choice([line] * 8 + [line + " # why", line + " ", "# " + line[:200], "", hidden])


def random_config(rng):
    ending = rng.choice(["\n", "\n", "\r\n"])
    lines = [random_line(rng) for _ in range(rng.randint(3, 25))] + ["sweep_interval 0"]
    rng.shuffle(lines)
    return (rng.choice(["", "", "\ufeff"]) + ending.join(lines) + rng.choice([ending, ""])).encode()


def call(*arguments):
    done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    assert done.returncode == 0, (arguments, done.stdout, done.stderr)
    assert "5ec2e7" not in done.stdout + done.stderr, (arguments, "shows a key")
    return done.stdout + done.stderr


def reading(path):
    """Each option, with its SL if it takes one, and the value that OpenSM has for it."""
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    subprocess.run(["opensm", "-F", path, "-c", "read.conf"], env=environment, capture_output=True, check=True)
    lines = Path("read.conf").read_text().splitlines()
    return {found[1]: found[2] for line in lines if (found := re.match(r"(\w+(?: \d+(?= \d))?) (.*)", line))}


def is_about_cc(line):
    return re.match(r"\s*(congestion_control|cc_sw_|cc_ca_|cc_cct|# ibccsweep |# Written by ibccsweep|# why)", line)


def check(original, written, shown=None):
    """Only lines about CC may differ; and if the command has shown a difference, only its lines."""
    before, after = reading(original), reading(written)
    lines = (Path(path).read_bytes().decode().split("\n") for path in (original, written))
    old, new = ([line.rstrip("\r") for line in each if line.rstrip("\r")] for each in lines)
    changed = [line[0] + line[1:].strip() for line in difflib.unified_diff(old, new, n=0) if line[0] in "+-"][2:]
    assert changed, written
    for line in changed:
        assert is_about_cc(line[1:]), (written, line)
        assert shown is None or line in shown.splitlines() or "# ibccsweep" in line, (written, line, shown)
    listed = " ".join(changed)
    for option in before.keys() | after.keys():
        assert before.get(option) == after.get(option) or option.split()[0] in listed, (written, option)


def try_config(seed):
    original = Path(f"original{seed}.conf")
    original.write_bytes(random_config(random.Random(seed)))
    shutil.copy(original, LIVE)
    for directory in ["generated", "results", "tuned"]:
        shutil.rmtree(directory, ignore_errors=True)
    call("sh", "-c", 'for node in s1 s2 h1 h2 h3 h4 h5 h6 h7; do echo reset $node >"$IBCCSWEEP_CONSOLE"; done')
    call("sh", "rehearsal-opensm.sh", "restart")
    # The ports now hold what OpenSM has made of the file, and `inspect` compares our reading with that.
    call("ibccsweep", "inspect", "rehearsal.yaml")

    call("ibccsweep", "generate", "c.yaml", "-o", "generated")
    check(original, "generated/conf/opensm_cc0.conf")
    call("ibccsweep", "run", "c.yaml", "-o", "results", "--yes")
    check(original, "during.conf")
    assert LIVE.read_bytes() == original.read_bytes()
    check(original, "best.conf", call("ibccsweep", "best", "results", "--conf", "best.conf", "--force"))
    if seed % 10 == 0:
        call("ibccsweep", "tune", "two-switch.topo", "--base", original, "-o", "tuned", "--budget", "10", "--tolerate", "95%")
        if Path("tuned/tuned.conf").exists():
            check(original, "tuned/tuned.conf")
    check(original, LIVE, call("ibccsweep", "deploy", "best.conf", "--site", "rehearsal.yaml", "--yes"))
    call("ibccsweep", "rollback", "rehearsal.yaml", "--yes")
    assert LIVE.read_bytes() == original.read_bytes()


def main():
    first, count = map(int, sys.argv[1:])
    Path("c.yaml").write_text(
        "site: rehearsal.yaml\nsweep: {threshold: [7]}\nbaselines: []\nobjective: {maximize: threshold}\n"
        "workloads: [{name: w, command: [cp, '{{campaign_dir}}/rehearsal-opensm.conf', '{{campaign_dir}}/during.conf']}]\n")
    for seed in range(first, first + count):
        print("seed", seed, file=sys.stderr)
        try_config(seed)


main()
