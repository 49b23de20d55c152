#!/usr/bin/env python3
"""Time one of Brian2's integration methods in C++ standalone mode, and print one JSON line.

loop_s_runs has the times of the simulation loop, on one thread.
"""

import argparse
import json
import tempfile

import brian2 as b2
import numpy as np
from brian2 import ms, mV

LIF = """
dv/dt = (drive{sine} - v)/(10*ms) : volt (unless refractory)
drive : volt (constant)
"""

# Without exprel, which would guard the two 0/0 voltages but slows Brian2 by a third.
HH = """
dv/dt = (18 + 120*m**3*h*(50 - v) + 36*n**4*(-77 - v) + 0.3*(-54.387 - v))/ms : 1
dm/dt = ((1 - m)*0.1*(v + 40)/(1 - exp(-(v + 40)/10)) - 4*exp(-(v + 65)/18)*m)/ms : 1
dh/dt = (0.07*exp(-(v + 65)/20)*(1 - h) - h/(1 + exp(-(v + 35)/10)))/ms : 1
dn/dt = (0.1*(1 - n)*0.1*(v + 55)/(1 - exp(-(v + 55)/10)) - 0.125*exp(-(v + 65)/80)*n)/ms : 1
"""

# model: (equations, dt in ms)
MODELS: dict[str, tuple[str, float]] = {
    "lif": (LIF.format(sine=""), 0.1),
    "lif-sine": (LIF.format(sine=" + 5*mV*sin(2*pi*40*Hz*t)"), 0.1),
    "hh": (HH, 0.01),
}


def population(model: str, method: str, neurons: int) -> b2.Network:
    """Build one population. LIF spikes are counted; Hodgkin-Huxley is only stepped."""
    equations = MODELS[model][0]
    if model == "hh":
        cells = b2.NeuronGroup(neurons, equations, method=method)
        cells.v, cells.m, cells.h, cells.n = -65, 0.0529, 0.5961, 0.3177
        return b2.Network(cells)
    cells = b2.NeuronGroup(
        neurons, equations, threshold="v > 15*mV", reset="v = 0*mV", refractory=2 * ms, method=method
    )
    cells.drive = np.linspace(10, 30, neurons) * mV
    return b2.Network(cells, b2.SpikeMonitor(cells, record=False))


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("model", choices=MODELS)
    cli.add_argument("method", help="by Brian2's name")
    cli.add_argument("--neurons", type=int, default=10000)
    cli.add_argument("--seconds", type=float, required=True)
    cli.add_argument("--repeat", type=int, default=1, help="runs of the compiled program")
    a = cli.parse_args()
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j1"]
    b2.defaultclock.dt = MODELS[a.model][1] * ms
    population(a.model, a.method, a.neurons).run(a.seconds * b2.second, namespace={})
    with tempfile.TemporaryDirectory(prefix="methods_peer_") as directory:
        b2.device.build(directory=directory, run=False)
        loops = []
        for _ in range(a.repeat):
            b2.device.run(with_output=False)
            loops.append(b2.device._last_run_time)
    print(json.dumps({"simulator": f"brian2 {b2.__version__}", **vars(a), "loop_s_runs": loops}))


if __name__ == "__main__":
    main()
