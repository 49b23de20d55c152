#!/usr/bin/env python3
"""Time neurosweep beside its peers in one sitting, and print the tables of docs/performance.md.

Run it on an idle Linux machine, with the Python that has the peers' packages.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

HERE = Path(__file__).resolve().parent
PLANE = " ".join(map(str, range(2, 21)))
LEVELS = ("avx512", "avx2", "portable")


@dataclass
class Workload:
    name: str
    peer: str
    command: str


WORKLOADS = [
    Workload("P1", "Numba", f"perceptron_peer.py numba --points {PLANE} --runs 5000"),
    Workload("P2", "Numba", "perceptron_peer.py numba --points 100 --labels teacher --runs 100000"),
    Workload("P3", "Numba", "perceptron_peer.py numba --points 500 --dims 50 --inputs gaussian --labels teacher --runs 3000"),
    Workload("S1", "NNLS", f"perceptron_peer.py nnls --points {PLANE} --runs 8000"),
    Workload("S2", "NNLS", "perceptron_peer.py nnls --points 22 --dims 10 --inputs gaussian --runs 50000"),
    Workload("S3", "NNLS", "perceptron_peer.py nnls --points 102 --dims 50 --inputs gaussian --runs 3000"),
    Workload("S4", "NNLS", "perceptron_peer.py nnls --points 402 --dims 200 --inputs gaussian --runs 150"),
    Workload("L1", "Brian2", "brian2_peer.py population --repeat 3"),
    Workload("L2", "Brian2", "brian2_peer.py noisy --neurons 100000"),
    Workload("N1", "Brian2", "brian2_peer.py cuba --repeat 3"),
    Workload("N2", "Brian2", "brian2_peer.py coba --repeat 3"),
    Workload("N3", "Brian2", "brian2_peer.py brunel --repeat 3"),
    Workload("hopfield", "Numba, matrix", "hopfield_peer.py matrix --runs 1000"),
    Workload("hopfield", "Numba, overlaps", "hopfield_peer.py overlaps --runs 10000"),
    Workload("stdp", "Brian2", "stdp_peer.py --repeat 3"),
]


def on_cores(count: int, command: list[str], **variables: str) -> str:
    cores = sorted(os.sched_getaffinity(0))[-count:]
    pinned = ["taskset", "-c", ",".join(map(str, cores)), *command]
    return subprocess.run(pinned, env=os.environ | variables, check=True, capture_output=True, text=True).stdout


def peer_rate(workload: Workload) -> float:
    """Runs a second, without start-up, compilation or construction."""
    script, *arguments = workload.command.split()
    repeats = 1 if workload.peer == "Brian2" else 3  # Brian2's scripts repeat the compiled program themselves
    reports = [json.loads(on_cores(1, [sys.executable, str(HERE / script), *arguments])) for _ in range(repeats)]
    return statistics.median(report.get("runs_per_s") or 1 / report["loop_s"] for report in reports)


def own_rate(program: Path, name: str, level: str, cores: int) -> float:
    """Runs a second of the whole process: the median of five, or of as many as start within three seconds."""
    rates: list[float] = []
    deadline = time.perf_counter() + 3
    while len(rates) < 5 and time.perf_counter() < deadline:
        with tempfile.TemporaryDirectory() as out:
            command = [str(program), "run", str(HERE / "workloads.yaml"), "--only", name, "--out", out, "--quiet", "--no-report"]
            start = time.perf_counter()
            on_cores(cores, command, NEUROSWEEP_ISA=level)
            seconds = time.perf_counter() - start
            rates.append(sum(pq.read_table(Path(out, name, "summary.parquet"))["runs"].to_pylist()) / seconds)
    return statistics.median(rates)


def per_run(rate: float) -> str:
    unit, size = next((unit, size) for unit, size in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3), ("s", 1)) if size / rate < 999.5 or size == 1)
    return f"{size / rate:.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="workloads to time; all by default")
    names = parser.parse_args().names
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory, "neurosweep")
        subprocess.run(["go", "build", "-o", str(program), "./cmd/neurosweep"], cwd=HERE.parent.parent, check=True)
        print(on_cores(1, [str(program), "version"]))
        print("| Workload | Peer | Peer, a run | neurosweep, a run | AVX-512 | AVX2 | Portable | Two cores over one |")
        print("|---|---|--:|--:|--:|--:|--:|--:|")
        for workload in WORKLOADS:
            if names and workload.name not in names:
                continue
            peer = peer_rate(workload)
            own = [own_rate(program, workload.name, level, 1) for level in LEVELS]
            scaling = own_rate(program, workload.name, LEVELS[0], 2) / own[0]
            ratios = " | ".join(f"{rate / peer:.3g}×" for rate in own)
            print(f"| {workload.name} | {workload.peer} | {per_run(peer)} | {per_run(own[0])} | {ratios} | {scaling:.2f} |", flush=True)


if __name__ == "__main__":
    main()
