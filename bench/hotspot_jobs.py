#!/usr/bin/env python3
"""Whether `hotspots` names the job that causes congestion, and when, on emulated fabrics that the packet model feeds.

bench/hotspot_jobs.py FIRST_SEED DUMP...

The fabrics share 40 seeded mixes, and every other mix of a fabric has adaptive routes. A mix has 4 to 10 jobs of 4 to 16
hosts, packed or scattered, and 2 to 6 storage servers. All jobs do their usual work throughout: a collective, an exchange
with neighbours, light writes to storage, or nothing. One or two of them also cause congestion, in one or two bursts of 2
to 5 readings that start at any moment: by a checkpoint, an incast, a gather, or reads into one host. No mix is drawn again,
but if by the model the usual work alone loads some link to 70%, it is no longer innocent, and its messages are made smaller.

What counts as right:
- The causing job is first if the first of `jobs` has the role "cause" and is one of the planted causes.
- An innocent job is named if it has that role in `jobs`, or in any episode.
- The times are right if each episode starts within a reading of some burst's start and ends within a reading of some
  burst's end, and episodes cover each burst but for a reading at either end.
- Each fabric is also watched while idle, and with each kind of routes under an all-to-all of up to 64 hosts. Where links
  differ in rate that is no even load, so there only the hosts of one rate on one switch take part.
"""

import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, Scorecard
from watching import console_lines, in_emulator, named_hosts, route, tell_console, watch

MIXES = 40
READINGS = 18
EVERY = 0.3  # in seconds; the largest fabric takes nearly as long to read
KIB, MIB = 1 << 10, 1 << 20
Flows = dict[str, Any]
Span = tuple[float, float]


@dataclass
class Job:
    hosts: list[str]
    usual: Flows | None
    burst: Flows | None = None
    kind: str = "innocent"


def usual_work(draw: random.Random, hosts: list[str], servers: list[str]) -> Flows | None:
    pause = {"pause": f"{draw.choice([100, 300, 1000])}us"}
    kinds: list[Flows | None] = [
        {"collective": "allreduce", "hosts": hosts, "size": draw.choice([1, 4]) * MIB, **pause},
        {"collective": "allgather", "hosts": hosts, "size": 2 * MIB, **pause},
        {"collective": "alltoall", "hosts": hosts, "size": draw.choice([256, 1024]) * KIB, **pause},
        {"from": hosts, "to": hosts[1:] + hosts[:1], "pairing": "in-order", "size": 256 * KIB, **pause},
        {"from": hosts, "to": draw.choice(servers), "size": 32 * KIB, "pause": "1ms"},
        None,
    ]
    return draw.choice(kinds)


def draw_jobs(draw: random.Random, all_hosts: list[str]) -> list[Job]:
    servers = draw.sample(all_hosts, draw.randint(2, 6))
    free = [host for host in all_hosts if host not in servers]
    if draw.random() < 0.5:
        draw.shuffle(free)
    count = draw.randint(4, 10)
    jobs = []
    for _ in range(count):
        size = draw.randint(4, min(16, (len(all_hosts) - len(servers)) // count))
        hosts, free = free[:size], free[size:]
        jobs.append(Job(hosts, usual_work(draw, hosts, servers)))
    for job in draw.sample(jobs, draw.randint(1, 2)):
        bursts: dict[str, Flows] = {
            "checkpoint": {"from": job.hosts, "to": servers[: len(job.hosts) // 2], "size": MIB},
            "incast": {"from": job.hosts[1:], "to": job.hosts[0]},
            "gather": {"collective": "gather", "hosts": job.hosts, "size": MIB},
            "reads": {"from": servers, "to": job.hosts[0], "size": MIB},
        }
        job.kind = draw.choice(["checkpoint", *bursts])
        job.burst = bursts[job.kind]
    return jobs


def draw_bursts(draw: random.Random) -> list[Span]:
    """In readings since the watch began."""
    start = draw.uniform(1, 4)
    first = (start, start + draw.choice([2, 2, 3, 5]))
    start = first[1] + draw.uniform(3, 5)
    second = (start, start + draw.choice([2, 3]))
    return draw.choice([[first], [second], [first, second]])


def lines_for(jobs: list[Job], bursting: frozenset[int], routing: str) -> str:
    groups = {f"j{n}": job.burst if n in bursting else job.usual for n, job in enumerate(jobs)}
    flows = {name: group for name, group in groups.items() if group}
    return console_lines({"flows": flows, "model": {"routing": routing}}) if flows else "idle\n"


def calm_down(jobs: list[Job], routing: str) -> None:
    while max(map(float, re.findall(r"(?m)^load \S+ \d+ (\S+)", lines_for(jobs, frozenset(), routing))), default=0) >= 70:
        for usual in filter(None, (job.usual for job in jobs)):
            usual["size"] //= 2


def play(jobs: list[Job], bursts: dict[int, list[Span]], routing: str) -> tuple[Any, list[Span]]:
    """Returns what `hotspots` printed, and the true bursts in seconds since it began."""
    moments = sorted({moment for spans in bursts.values() for span in spans for moment in span})
    states = [frozenset(n for n, spans in bursts.items() if any(start <= moment < end for start, end in spans)) for moment in moments]
    lines = {state: lines_for(jobs, state, routing) for state in {frozenset[int](), *states}}
    Path("jobs").write_text("".join(f"{n}|user{n}|work{n}|{','.join(job.hosts)}\n" for n, job in enumerate(jobs)))
    tell_console(lines[frozenset()])
    flags = ["--for", f"{READINGS * EVERY:g}s", "--every", f"{EVERY}s", "--job-list", "jobs", "--json"]
    with subprocess.Popen([str(IBCCSWEEP), "hotspots", "site.yaml", *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as running:
        assert running.stderr
        next(line for line in running.stderr if "watching" in line)
        zero, told = time.time(), {}
        for moment, state in zip(moments, states):
            time.sleep(max(zero + moment * EVERY - time.time(), 0))
            told[moment] = time.time()
            tell_console(lines[state])
        found = json.loads(running.communicate()[0])
    began = datetime.fromisoformat(found["began"]).timestamp()
    return found, [(told[start] - began, told[end] - began) for spans in bursts.values() for start, end in spans]


def times_are_right(episodes: list[Span], bursts: list[Span]) -> bool:
    def has_near(moment: float, side: int) -> bool:
        return any(abs(moment - burst[side]) <= EVERY for burst in bursts)

    def is_covered(start: float, end: float) -> bool:
        for first, last in sorted(episodes):
            if first <= start <= last:
                start = last
                if start >= end:
                    return True
        return False

    cores = [sorted((start + EVERY, end - EVERY)) for start, end in bursts]
    return all(has_near(start, 0) and has_near(end, 1) for start, end in episodes) and all(is_covered(*core) for core in cores)


def judge_mix(seed: int, hosts: list[str], routing: str) -> dict[str, bool]:
    draw = random.Random(seed)
    jobs = draw_jobs(draw, hosts)
    bursts = {n: draw_bursts(draw) for n, job in enumerate(jobs) if job.burst}
    calm_down(jobs, routing)
    found, spans = play(jobs, bursts, routing)
    named = {int(job["id"]) for part in [found, *found["episodes"]] for job in part["jobs"] if job["role"] == "cause"}
    episodes = [(episode["start"], episode["end"]) for episode in found["episodes"]]
    marks = {
        "first": any(job["role"] == "cause" and int(job["id"]) in bursts for job in found["jobs"][:1]),
        "all causes": named >= bursts.keys(),
        "innocent": bool(named - bursts.keys()),
        "times": times_are_right(episodes, spans),
    }
    if not marks["first"] or not marks["all causes"] or marks["innocent"] or not marks["times"]:
        planted = {n: jobs[n].kind for n in bursts}
        rounded = [[f"{start / EVERY:.1f}-{end / EVERY:.1f}" for start, end in each] for each in (spans, episodes)]
        print(f"mix {seed}, {routing}: planted {planted} at {rounded[0]}, named {sorted(named)} at {rounded[1]}", file=sys.stderr)
    return marks


def equal_hosts(hosts: list[str]) -> list[str]:
    """All hosts if all links have one rate, and else the most that have the same rate on the same switch."""
    links = re.findall(r"(?m)^(\w+) .* (\d+x +\w+) - \w+ +(\d+) .*?\( '(\S+)", subprocess.check_output(["ibnetdiscover", "--ports"], text=True))
    if len({rate for _, rate, _, _ in links}) == 1:
        return hosts
    places = {name: (rate, switch) for kind, rate, switch, name in links if kind == "CA" and name in hosts}
    commonest = Counter(places.values()).most_common(1)[0][0]
    return [host for host in hosts if places[host] == commonest]


def judge_fabric(seeds: range) -> dict[str, int]:
    route()
    hosts = named_hosts()
    alarms = len(watch("--for", "1s")["episodes"])
    for routing in ("static", "adaptive"):
        tell_console(console_lines({"pattern": "all-to-all", "hosts": equal_hosts(hosts)[:64], "model": {"routing": routing}}))
        alarms += len(watch("--for", "1s")["episodes"])
    marks = [judge_mix(seed, hosts, "adaptive" if n % 2 else "static") for n, seed in enumerate(seeds)]
    return {"alarms": alarms, **{name: sum(each[name] for each in marks) for name in marks[0]}}


def main(first_seed: int, dumps: list[str]) -> None:
    counts = [in_emulator(dump, first_seed + n, first_seed + MIXES, len(dumps)) for n, dump in enumerate(dumps)]
    total = {name: sum(each[name] for each in counts) for name in counts[0]}
    print(f"Every planted cause was named in {total['all causes']} of {MIXES} mixes.")
    card = Scorecard()
    card.at_least(f"mixes with the causing job first, of {MIXES}", total["first"], 36)
    card.at_most("mixes in which an innocent job is named a cause", total["innocent"], 2)
    card.at_least("mixes with all times right", total["times"], MIXES)
    card.at_most("episodes on idle or evenly loaded fabrics", total["alarms"], 0)
    card.finish()


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    if sys.argv[1] == "--inside":
        print(json.dumps(judge_fabric(range(*map(int, sys.argv[2:])))))
    else:
        main(int(sys.argv[1]), sys.argv[2:])
