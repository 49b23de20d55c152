#!/usr/bin/env python3
"""Time the commands on the jobs of scale.yaml, and print that table of docs/performance.md."""

import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent


def run(name: str, flags: str = "") -> str:
    return f"run --only {name} --out {name} --no-report {flags}"


# Each row is a label and the commands whose times are summed. Later rows use the folders of earlier ones.
ROWS: list[tuple[str, list[str]]] = [
    ("`--help`", ["--help"]),
    ("A sweep of one run", [run("one-run")]),
    ("`replay` of it", ["replay one-run --seed 0 --out one-run"]),
    ("10^7 `separability` runs", [run("runs-1e7")]),
    ("`export` of them to CSV", ["export runs-1e7 runs.csv --out runs-1e7"]),
    ("10^9 `separability` runs", [run("runs-1e9")]),
    ("`run` again, with nothing missing", [run("runs-1e9")]),
    ("`status` of them", ["status runs-1e9"]),
    ("`report` of them", ["report runs-1e9"]),
    ("`verify` of them", ["verify runs-1e9"]),
    ("`merge` of them into a new folder", ["merge merged runs-1e9"]),
    ("`plan` for 10^12 runs", ["plan --only runs-1e9 --set runs-1e9.seeds=1e12"]),
    ("10^8 `pla` runs", [run("pla-1e8")]),
    ("10^5 cells of one seed", [run("cells-1e5")]),
    ("`run` again, with nothing missing", [run("cells-1e5")]),
    ("`report` of them", ["report cells-1e5"]),
    ("All 2^32 truth tables of five inputs", [run("five-inputs")]),
    ("Separability of a CSV file of 100,000 rows by 50 columns", [run("own-data")]),
    ("10^8 neurons for 20 ms", [run("neurons-1e8")]),
    ("10^9 noisy steps as one population", [run("population")]),
    ("10^9 noisy steps as 10^6 seeds of one neuron", [run("seeds-1e6")]),
    ("10^9 noisy steps as an f–I curve of 10^4 cells", [run("f-i-curve")]),
    ("Recording 5·10^7 spikes, on one worker", [run("spikes", "--workers 1")]),
    ("`cuba` with 10^5 neurons for 1 s", [run("cuba-1e5")]),
    ("The same on one worker", [run("cuba-1e5", "--workers 1 --fresh")]),
    ("`brunel` with 10^6 neurons and 10^9 synapses for 100 ms", [run("synapses-1e9")]),
    ("`hopfield` with 50,000 neurons at load 0.14", [run("hopfield-50000")]),
    ("5·10^6 runs as 1,000 shards in turn, on one worker", [run("capacity", f"--workers 1 --shard {i}/1000") for i in range(1000)]),
    ("The same as one process", [run("capacity", "--workers 1 --fresh")]),
]


def write_points(path: Path) -> None:
    draw = random.Random(0)
    with path.open("w") as file:
        for _ in range(100_000):
            x = [round(draw.gauss(0, 1), 6) for _ in range(50)]
            print(*x, 1 if sum(x) > 0 else -1, sep=",", file=file)


def measure(directory: Path, command: str) -> tuple[float, int]:
    """Seconds, and the most bytes in memory."""
    start = time.perf_counter()
    process = subprocess.Popen(["./neurosweep", *command.split()], cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"neurosweep {command} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        subprocess.run(["go", "build", "-o", str(directory), "./cmd/neurosweep"], cwd=HERE.parent.parent, check=True)
        shutil.copy(HERE / "scale.yaml", directory / "experiments.yaml")
        write_points(directory / "points.csv")
        print("| Job | Time | Peak memory |\n|---|--:|--:|")
        for label, commands in ROWS:
            times, sizes = zip(*(measure(directory, command) for command in commands), strict=True)
            seconds = sum(times)
            shown = f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"
            print(f"| {label} | {shown} | {max(sizes) / 1e6:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
