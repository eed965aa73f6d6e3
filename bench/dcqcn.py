#!/usr/bin/env python3
"""The model's DCQCN against the results of an independent ns-3 simulator.

bench/dcqcn.py DIRECTORY     holds incast.csv and victim.csv; docs/performance.md has their columns
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import correlation, mean, median

from harness import IBCCSWEEP, PROJECT, Scorecard, measure

Figures = dict[str, float]

# The reference's column, our parameter, and the unit.
PARAMETERS = [
    ("mark_min_kb", "mark_min", "kB"),
    ("mark_max_kb", "mark_max", "kB"),
    ("mark_percent", "mark_percent", ""),
    ("rpg_time_reset_us", "rpg_time_reset", ""),
    ("rpg_ai_rate_mbps", "rpg_ai_rate", ""),
    ("rpg_hai_rate_mbps", "rpg_hai_rate", ""),
    ("rpg_threshold", "rpg_threshold", ""),
    ("rpg_min_rate_mbps", "rpg_min_rate", ""),
    ("dce_tcp_g", "dce_tcp_g", ""),
    ("dce_tcp_rtt_us", "dce_tcp_rtt", ""),
    ("rate_reduce_monitor_period_us", "rate_reduce_monitor_period", ""),
    ("clamp_tgt_rate", "enable_clamp_tgt_rate", ""),
]
FIXED = {
    "aqs_weight": 0,
    "rpg_gd": 11,
    "rpg_min_dec_fac": 50,
    "rpg_byte_reset": 524287,
    "initial_alpha_value": 1023,
    "rate_to_set_on_first_cnp": 100000,
    "min_time_between_cnps": 0,
}
SCENARIOS: dict[str, tuple[object, dict[str, dict[str, str]]]] = {
    "incast": ({"fat_tree": {"radix": 10, "levels": 1}}, {"senders": {"from": "h[1-7],h9", "to": "h8"}}),
    "victim": (
        str(PROJECT / "configs/dcqcn.topo"),
        {"victim": {"from": "h1", "to": "h9"}, "senders": {"from": "h[2-7]", "to": "h8"}},
    ),
}
# At its floor of 1 Mb/s, the reference silences a flow of this set for longer than its whole run.
LEFT_OUT = "s01"


def simulate(scenario: str, sets: dict[str, list[dict[str, str]]], work: Path) -> dict[str, list[Figures]]:
    topology, flows = SCENARIOS[scenario]
    names = [name for name in sets if name != "off"]
    sweep = {ours: [sets[name][0][theirs] + unit for name in names] for theirs, ours, unit in PARAMETERS}
    model = {"warmup": "10ms", "buffer": "256kB", "delay": "200ns"}
    campaign = {
        "site": {"fabric": {"kind": "model", "topology": topology, "simulate": "10ms", "model": model}},
        "settings": FIXED,
        "sweep": sweep,
        "together": list(sweep),
        "repeats": 4,
        "workloads": [{"name": "w", "flows": flows}],
    }
    (work / "c.yaml").write_text(json.dumps(campaign))
    measure([IBCCSWEEP, "run", "c.yaml", "-o", scenario], work)
    export = subprocess.run([IBCCSWEEP, "export", work / scenario, "--format=json"], capture_output=True, check=True)
    figures: dict[str, list[Figures]] = {}
    for row in json.loads(export.stdout):
        report = (work / scenario / f"trials/{row['trial']:06}/w.out").read_text()
        queue = re.findall(r"^port \S+ to=h8\S* .* queue_kb=(\S+)", report, re.MULTILINE)
        figures.setdefault("off" if row["baseline"] else names[row["point"]], []).append(
            {
                "victim_gbps": row.get("w_victim_gbps", 0),
                "senders_gbps": row["w_senders_gbps"],
                "total_gbps": row["w_senders_gbps"],
                "min_gbps": row["w_senders_min_gbps"],
                "fairness": row["w_senders_fairness"],
                "queue_kb": float(queue[0]),
            }
        )
    return figures


def ranks(values: list[float]) -> list[float]:
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def compare(what: str, ours: list[float], theirs: list[float]) -> tuple[float, list[float]]:
    order = correlation(ranks(ours), ranks(theirs))
    gaps = [abs(a - b) for a, b in zip(ours, theirs)]
    print(f"{what}: rank correlation {order:.2f}, median gap {median(gaps):.3g}, largest {max(gaps):.3g}")
    return order, gaps


def main(reference: Path, work: Path) -> None:
    card = Scorecard()
    for scenario in SCENARIOS:
        sets: dict[str, list[dict[str, str]]] = {}
        with (reference / f"{scenario}.csv").open(newline="") as file:
            for row in csv.DictReader(file):
                if row["set"] != LEFT_OUT:
                    sets.setdefault(row["set"], []).append(row)
        simulated = simulate(scenario, sets, work)
        columns = [column for column in sets["off"][0] if column in simulated["off"][0]]
        ours = {c: [mean(trial[c] for trial in simulated[name]) for name in sets] for c in columns}
        theirs = {c: [mean(float(row[c]) for row in rows) for rows in sets.values()] for c in columns}
        for column in columns:
            compare(f"{scenario} {column}", ours[column], theirs[column])
        if scenario != "victim":
            continue
        smaller = [[min(pair) for pair in zip(side["victim_gbps"], side["senders_gbps"])] for side in (ours, theirs)]
        order, gaps = compare("the smaller of the two rates", *smaller)
        for name, gap, a, b in zip(sets, gaps, *smaller):
            if gap > 10:
                print(f"  {name}: ours {a:.1f}, theirs {b:.1f} Gb/s")
        card.at_least("rank correlation", order, 0.9)
        card.at_least(f"share of {len(gaps)} sets within 10 Gb/s", mean(gap <= 10 for gap in gaps), 0.8)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
