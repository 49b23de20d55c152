#!/usr/bin/env python3
"""Time neurosweep beside its peers in one sitting, and print a table of docs/performance.md.

Run it on an idle Linux machine, with the Python that has the peers' packages.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

HERE = Path(__file__).resolve().parent
LEVELS = {"avx512": "AVX-512", "avx2": "AVX2", "portable": "Portable"}
# Each figure is the fastest of so many tries, since whatever else runs on the host can only slow one.
TRIES = 3


@dataclass
class Workload:
    file: Path
    peer: str
    command: str
    name: str


def workloads_of(file: Path) -> list[Workload]:
    return [Workload(file, *found) for found in re.findall(r"# (.+): (\w+\.py.*)\n +([\w-]+):", file.read_text())]


def on_cores(count: int, command: list[str], **variables: str) -> str:
    cores = sorted(os.sched_getaffinity(0))[-count:]
    pinned = ["taskset", "-c", ",".join(map(str, cores)), *command]
    return subprocess.run(pinned, env=os.environ | variables, check=True, capture_output=True, text=True).stdout


def peer_rate(workload: Workload) -> float:
    """Runs a second, without start-up, compilation or construction."""
    script, *arguments = workload.command.split()
    command = [sys.executable, str(HERE / script), *arguments]
    if workload.peer == "Brian2":
        return 1 / min(json.loads(on_cores(1, [*command, "--repeat", str(TRIES)]))["loop_s_runs"])
    return json.loads(on_cores(1, command))["runs_per_s"]


def own_rate(workload: Workload, program: Path, level: str, cores: int) -> float:
    """Runs a second of the whole process."""
    with tempfile.TemporaryDirectory() as out:
        command = [str(program), "run", str(workload.file), "--only", workload.name, "--out", out, "--quiet", "--no-report"]
        start = time.perf_counter()
        on_cores(cores, command, NEUROSWEEP_ISA=level)
        seconds = time.perf_counter() - start
        summary = pq.read_table(Path(out, workload.name, "summary.parquet")).to_pydict()
    if "ns_per_neuron_mean" in summary:  # integrators also solves for a reference, so it times its own steps
        seconds = summary["ns_per_neuron_mean"][0] * summary["neurons"][0] / 1e9
    return sum(summary["runs"]) / seconds


def best_rates(workload: Workload, setups: list[tuple[Path, str, int]]) -> tuple[float, list[float]]:
    """The peer's rate, and ours in each setup, tried in turn. A setup is not tried again after ten seconds."""
    peer, own, spent = 0.0, [0.0] * len(setups), [0.0] * len(setups)
    for attempt in range(TRIES):
        if workload.peer != "Brian2" or attempt == 1:  # Brian2's scripts compile once for all their tries
            peer = max(peer, peer_rate(workload))
        for i, setup in enumerate(setups):
            if spent[i] < 10:
                start = time.perf_counter()
                own[i] = max(own[i], own_rate(workload, *setup))
                spent[i] += time.perf_counter() - start
    return peer, own


def per_run(rate: float) -> str:
    unit, size = next((unit, size) for unit, size in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3), ("s", 1)) if size / rate < 999.5 or size == 1)
    return f"{size / rate:.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=HERE / "workloads.yaml")
    parser.add_argument("names", nargs="*", help="workloads to time; all by default")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory, "neurosweep")
        # As on arm64, plain Go may then use FMA and POPCNT without asking the CPU each time.
        plain = Path(directory, "plain")
        for path, variables in ((program, {}), (plain, {"GOAMD64": "v3"})):
            subprocess.run(["go", "build", "-o", str(path), "./cmd/neurosweep"], cwd=HERE.parent.parent, env=os.environ | variables, check=True)
        version = on_cores(1, [str(program), "version"])
        best = next(i for i, level in enumerate(LEVELS) if f"instruction set: {level}" in version)
        levels = list(LEVELS)[best:]
        setups = [(plain if level == "portable" else program, level, 1) for level in levels] + [(program, levels[0], 2)]
        print(version)
        print(f"| Workload | Peer | Peer, a run | Ours, a run | {' | '.join(LEVELS[level] for level in levels)} | Two cores over one |")
        print("|---|---|" + "--:|" * (len(levels) + 3))
        for workload in workloads_of(args.file):
            if args.names and workload.name not in args.names:
                continue
            peer, (*own, two_cores) = best_rates(workload, setups)
            ratios = " | ".join(f"{rate / peer:.3g}×" for rate in own)
            print(f"| {workload.name} | {workload.peer} | {per_run(peer)} | {per_run(own[0])} | {ratios} | {two_cores / own[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
