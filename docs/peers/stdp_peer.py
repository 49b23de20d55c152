#!/usr/bin/env python3
"""Run the model of the stdp kind in Brian2's C++ standalone mode, and print one JSON line.

loop_s_runs has the times of the simulation loop. Each repeat draws fresh random numbers.
"""

import argparse
import json
import tempfile

import brian2 as b2
import numpy as np
from brian2 import Hz, ms, second

DT = 0.1 * ms
RATE = 15 * Hz


def make_inputs(count: int, correlation: float) -> b2.Group:
    """The first half copy a shared train with chance sqrt(correlation), and fire less on their own."""
    if correlation == 0:
        return b2.PoissonGroup(count, RATE)
    chance, copy = float(RATE * DT), correlation**0.5
    inputs = b2.NeuronGroup(
        count, "common : 1 (shared)", threshold=f"rand() < {chance} + int(i < {count // 2}) * {copy} * (common - {chance})"
    )
    inputs.run_regularly(f"common = int(rand() < {chance})")
    return inputs


def measure(args: argparse.Namespace, directory: str) -> dict[str, object]:
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.defaultclock.dt = DT
    inputs = make_inputs(args.synapses, args.correlation)
    cell = b2.NeuronGroup(
        1,
        "dv/dt = (-74*mV - v - exc*v) / (10*ms) : volt\ndexc/dt = -exc / (5*ms) : 1",
        threshold="v > -54*mV", reset="v = -60*mV", method="euler",
    )
    cell.v = "-74*mV"
    links = b2.Synapses(
        inputs, cell,
        "weight : 1\ndgain/dt = -gain / (20*ms) : 1 (event-driven)\ndloss/dt = -loss / (20*ms) : 1 (event-driven)",
        on_pre="exc_post += 0.01 * weight\nweight = clip(weight - loss, 0, 1)\ngain += 0.005",
        on_post="weight = clip(weight + gain, 0, 1)\nloss += 0.00525",
    )
    links.connect()
    links.weight = "rand()"
    output = b2.SpikeMonitor(cell)
    b2.Network(inputs, cell, links, output).run(args.seconds * second, namespace={})
    b2.device.build(directory=directory, run=False)

    loops, runs = [], []
    for _ in range(args.repeat):
        b2.device.run(with_output=False)
        loops.append(b2.device._last_run_time)
        weights, times = np.array(links.weight[:]), np.array(output.t[:] / second)
        runs.append({
            "rate_hz": float((times >= args.seconds / 2).sum() / (args.seconds / 2)),
            "weight_correlated": float(weights[: args.synapses // 2].mean()),
            "weight_independent": float(weights[args.synapses // 2 :].mean()),
            "histogram": np.histogram(weights, 10, (0, 1))[0].tolist(),
        })
    return {"simulator": f"brian2 {b2.__version__}", **vars(args), "loop_s_runs": loops, "runs": runs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--synapses", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=100, help="the rate is that of the second half")
    parser.add_argument("--correlation", type=float, default=0)
    parser.add_argument("--repeat", type=int, default=1)
    with tempfile.TemporaryDirectory() as directory:
        print(json.dumps(measure(parser.parse_args(), directory)))


if __name__ == "__main__":
    main()
