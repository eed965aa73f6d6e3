"""Judges a config by job-shaped workloads. It shares no code, seed or list of sizes with `tune`."""

import json
import math
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import IBCCSWEEP, export, measure

Workload = dict[str, Any]
TOLERANCE = 0.03


@dataclass(frozen=True)
class Loss:
    share: float
    workload: Workload
    beside_greater_gain: bool  # Its neighbour has gained by a greater factor than it has lost.


class Judge:
    """Compares a config with CC off, on the fabric that `tune` has written into `tuned`."""

    def __init__(self, tuned: Path, devices: dict[str, Any] | None = None) -> None:
        self.tuned = tuned.resolve()
        answer = json.loads((tuned / "tune.json").read_text())
        found = re.search(r"most at ([0-9.]+) Gb/s", answer["assumptions"][0])
        assert found
        self.packet_us = 4122 * 8e-3 / float(found[1])
        self.slowness = 3 if answer["mechanism"] == "standard" else 1
        routing = "adaptive" if "routing: adaptive" in (tuned / "model.yaml").read_text() else "static"
        self.model = {"routing": routing, "all_switches_mark": True, **(devices or {})}
        self.leaves: dict[str, list[str]] = {}
        for node in (tuned / "model.topo").read_text().split("\n\n"):
            if "Aggregation" not in node and (port := re.search(r'(?m)^\[\d+\]\((\w+)\)\s+"(S-\w+)"', node)):
                self.leaves.setdefault(port[2], []).append(f"0x{port[1]}")

    def span(self, packet_times: float) -> str:
        return f"{math.ceil(packet_times * self.packet_us)}us"

    def job(self, draw: random.Random, hosts: list[str]) -> tuple[dict[str, Any], float, float]:
        """A group, the packet times of one round, and how many links it keeps busy."""
        count = len(hosts)
        kind = draw.choice(["allreduce", "allreduce", "alltoall", "alltoall", "allgather", "gather", "checkpoint", "read", "halo"])
        packets = int(2 ** draw.uniform(3, 10))
        qps = draw.choice([1, 1, 2, 4, 8])
        group: dict[str, Any] = {"size": 4096 * packets, "qps": qps}
        if kind in ("checkpoint", "read"):
            servers = max(count // 4, 1)
            ends = [hosts[servers:], hosts[:servers]][:: 1 if kind == "checkpoint" else -1]
            group |= {"from": ends[0], "to": ends[1]}
            length, links = packets * qps * (count - servers), servers
        elif kind == "halo":
            group |= {"from": hosts, "to": hosts[1:] + hosts[:1], "pairing": "in-order"}
            length, links = packets * qps, count
        else:
            group |= {"collective": kind, "hosts": hosts}
            length = packets * {"allreduce": 2, "gather": count - 1}.get(kind, 1) + 8 * count
            links = 1 if kind == "gather" else count
        if draw.random() < 0.5:
            group["pause"] = self.span(length * draw.uniform(0.3, 3))
        return group, length * (3 if "pause" in group else 1), links

    def workloads(self, count: int, seed: int) -> list[Workload]:
        """One or two jobs, on hosts of their own under two to four switches."""
        draw = random.Random(f"judge {seed}")
        found: list[Workload] = []
        while len(found) < count:
            switches = draw.sample(sorted(self.leaves), min(len(self.leaves), draw.randint(2, 4)))
            free = [host for switch in switches for host in self.leaves[switch]]
            draw.shuffle(free)
            jobs = []
            for _ in range(draw.choice([1, 2, 2])):
                size = min(len(free), int(2 ** draw.uniform(1.6, 5)))
                if size >= 2:
                    jobs.append(self.job(draw, [free.pop() for _ in range(size)]))
            links = sum(job[2] for job in jobs)
            length = max(5 * max(job[1] for job in jobs), self.slowness * max(2000, 60_000 / links))
            if length * links <= 400_000 * self.slowness:
                found.append({"name": f"w{len(found)}", "flows": {f"job{n}": job[0] for n, job in enumerate(jobs)}, "length": length})
        return found

    def run(self, config: Path, workloads: list[Workload], name: str, stretch: int = 1) -> list[dict[str, tuple[float, float]]]:
        """For each workload and group: its time or the inverse of its rate, with CC off and under the config."""
        campaign = []
        for workload in workloads:
            length = stretch * workload["length"]
            model = {"warmup": self.span(length / 2), **workload.get("model", {})}
            campaign.append({"name": workload["name"], "flows": workload["flows"], "simulate": self.span(length), "model": model})
        fabric = {"kind": "model", "topology": str(self.tuned / "model.topo"), "routes": "minhop", "model": self.model}
        site = {"fabric": fabric, "subnet_manager": {"base_config": str(config.resolve())}}
        (self.tuned / f"{name}.yaml").write_text(json.dumps({"site": site, "workloads": campaign}))
        measure([IBCCSWEEP, "run", f"{name}.yaml", "-o", name], self.tuned)
        trials = export(self.tuned / name)

        def cost(trial: dict[str, Any], prefix: str) -> float:
            return float(trial.get(f"{prefix}_time_us") or 1e6 / max(trial[f"{prefix}_gbps"], 1e-6))

        assert [trial["status"] for trial in trials] == ["ok", "ok"], trials[-1]["reason"]
        return [{group: (cost(trials[0], f"{each['name']}_{group}"), cost(trials[1], f"{each['name']}_{group}")) for group in each["flows"]} for each in workloads]

    def losses(self, config: Path, count: int, seed: int) -> list[Loss]:
        """The worst first. A loss beyond the tolerance is taken from a second run, six times as long."""

        def loss_in(workload: Workload, costs: dict[str, tuple[float, float]]) -> Loss:
            growths = [after / before if after - before >= 1 or after < before else 1 for before, after in costs.values()]
            return Loss(max(max(growths) - 1, 0), workload, min(growths) * max(growths) < 1 < len(growths))

        workloads = self.workloads(count, seed)
        first = list(map(loss_in, workloads, self.run(config, workloads, "judged")))
        suspects = [loss.workload for loss in first if loss.share > TOLERANCE]
        second = list(map(loss_in, suspects, self.run(config, suspects, "judged-again", 6))) if suspects else []
        return sorted([loss for loss in first if loss.share <= TOLERANCE] + second, key=lambda loss: -loss.share)

    def victim_gains(self, config: Path, name: str = "victims") -> dict[str, float]:
        """Beside six senders, half of them on the victim's switch, with 1, 8 and 32 queue pairs, and to a slow receiver."""
        *_, far, near = sorted(self.leaves.values(), key=lambda hosts: (len(hosts), hosts))
        others = [host for hosts in self.leaves.values() if hosts not in (near, far) for host in hosts]
        senders = (near[1:5] + others[:2] + far[2:])[:6]
        gbps = 4122 * 8e-3 / self.packet_us
        cases = {"one": (1, {}), "eight": (8, {}), "thirty_two": (32, {}), "slow": (1, {"receive_gbps": round(0.6 * gbps)})}
        workloads = [
            {"name": case, "length": 100_000, "model": model, "flows": {"victim": {"from": near[0], "to": far[1]}, "senders": {"from": senders, "to": far[0], "qps": qps}}}
            for case, (qps, model) in cases.items()
        ]
        return {case: costs["victim"][0] / costs["victim"][1] for case, costs in zip(cases, self.run(config, workloads, name))}
