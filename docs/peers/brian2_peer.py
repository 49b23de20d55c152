#!/usr/bin/env python3
"""Time one LIF workload in Brian2's C++ standalone mode and print one JSON line.

loop_s   simulation loop only (Brian2 reports CPU time on one thread, wall time on more)
build_s  CPU time the compiled program spends constructing the network
With --repeat, loop_s and build_s are medians over runs of the same program.
"""

import argparse
import json
import os
import tempfile

import brian2 as b2
import numpy as np
from brian2 import Hz, ms, mV

Model = tuple[b2.NeuronGroup, list[b2.Synapses], list[b2.PoissonInput]]


def uncoupled(n: int, noise: str, method: str) -> Model:
    cells = b2.NeuronGroup(
        n, f"dv/dt = (drive - v)/tau {noise} : volt (unless refractory)\ndrive : volt (constant)",
        threshold="v > 15*mV", reset="v = 0*mV", refractory=2 * ms, method=method,
        namespace={"tau": 10 * ms, "sigma": 5 * mV})
    cells.drive = np.linspace(10, 30, n) * mV
    return cells, [], []


def wire(cells: b2.NeuronGroup, p: float, excite: str, inhibit: str, delay: b2.Quantity | None = None) -> list[b2.Synapses]:
    """Link each ordered pair with probability p; the first 80% of cells excite."""
    split = len(cells) * 4 // 5
    paths = []
    for senders, effect in ((cells[:split], excite), (cells[split:], inhibit)):
        paths.append(b2.Synapses(senders, cells, on_pre=effect, delay=delay))
        paths[-1].connect(p=p)
    return paths


def vogels_abbott(n: int, dv: str, unit: str, method: str) -> b2.NeuronGroup:
    cells = b2.NeuronGroup(
        n, f"""dv/dt = ({dv})/(20*ms) : volt (unless refractory)
               dexc/dt = -exc/(5*ms) : {unit}
               dinh/dt = -inh/(10*ms) : {unit}""",
        threshold="v > -50*mV", reset="v = -60*mV", refractory=5 * ms, method=method)
    cells.v = "(-60 + 10*rand())*mV"
    return cells


def population(a: argparse.Namespace) -> Model:
    return uncoupled(a.neurons, "", "exact")


def noisy(a: argparse.Namespace) -> Model:
    return uncoupled(a.neurons, "+ sigma*xi/sqrt(tau)", "euler")


def cuba(a: argparse.Namespace) -> Model:
    """Brette et al. 2007, benchmark 2, with 80 inputs per cell at any size."""
    cells = vogels_abbott(a.neurons, "-49*mV - v + exc + inh", "volt", "exact")
    return cells, wire(cells, 80 / a.neurons, "exc += 1.62*mV", "inh -= 9*mV"), []


def coba(a: argparse.Namespace) -> Model:
    """Vogels & Abbott 2005 with a steady 20 mV drive; conductances in leak units."""
    cells = vogels_abbott(a.neurons, "-60*mV - v + 20*mV - exc*v + inh*(-80*mV - v)", "1", "euler")
    return cells, wire(cells, 80 / a.neurons, "exc += 0.4", "inh += 5.1", 0.8 * ms), []


def brunel(a: argparse.Namespace) -> Model:
    """Brunel 2000, model A, with 1250 inputs per cell at any size; nu_thr is 10 Hz."""
    cells = b2.NeuronGroup(
        a.neurons, "dv/dt = -v/(20*ms) : volt (unless refractory)",
        threshold="v > 20*mV", reset="v = 10*mV", refractory=2 * ms, method="exact")
    paths = wire(cells, 1250 / a.neurons, "v += 0.1*mV", f"v -= {a.g}*0.1*mV", 1.5 * ms)
    return cells, paths, [b2.PoissonInput(cells, "v", 1000, a.eta * 10 * Hz, 0.1 * mV)]


# name: (builder, default neurons, default seconds)
WORKLOADS = {f.__name__: (f, n, s) for f, n, s in (
    (population, 10000, 10), (noisy, 10000, 1), (cuba, 4000, 10), (coba, 4000, 10), (brunel, 12500, 1))}


def measure(a: argparse.Namespace, directory: str) -> dict[str, object]:
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.prefs.core.default_float_dtype = {"f32": np.float32, "f64": np.float64}[a.dtype]
    b2.prefs.devices.cpp_standalone.openmp_threads = a.threads if a.threads > 1 else 0
    b2.prefs.devices.cpp_standalone.extra_make_args_unix = [f"-j{a.threads}"]
    b2.defaultclock.dt = 0.1 * ms
    b2.seed(a.seed)
    cells, paths, inputs = WORKLOADS[a.workload][0](a)
    monitor = b2.SpikeMonitor(cells, record=False)
    b2.device.insert_code(
        "before_network_run", 'std::ofstream("build_s") << double(std::clock())/CLOCKS_PER_SEC;')
    b2.Network(cells, paths, inputs, monitor).run(a.seconds * b2.second, namespace={})
    b2.device.build(directory=directory, run=False)

    loops, builds = [], []
    for _ in range(a.repeat):
        b2.device.run(with_output=False)
        loops.append(b2.device._last_run_time)
        builds.append(float(np.loadtxt(os.path.join(directory, "build_s"))))

    counts = np.asarray(monitor.count[:], dtype=np.int64)
    spikes, loop = int(counts.sum()), float(np.median(loops))
    events = sum(int(counts[p.source.start:p.source.stop] @
                     np.bincount(p.i[:], minlength=len(p.source))) for p in paths)
    return {"simulator": f"brian2 {b2.__version__}", "workload": a.workload, "neurons": a.neurons,
            "seconds": a.seconds, "dtype": a.dtype, "threads": a.threads, "seed": a.seed,
            "loop_s": loop, "loop_s_runs": loops, "build_s": float(np.median(builds)),
            "compile_s": b2.device.timers["compile"]["make"],
            "spikes": spikes, "rate_hz": spikes / a.neurons / a.seconds,
            "synapses": sum(len(p) for p in paths), "synaptic_events_per_s": events / loop,
            "neuron_steps_per_s": a.neurons * round(a.seconds * 1e4) / loop}


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    cli.add_argument("workload", choices=WORKLOADS)
    cli.add_argument("--neurons", type=int)
    cli.add_argument("--seconds", type=float)
    cli.add_argument("--dtype", choices=("f32", "f64"), default="f64")
    cli.add_argument("--threads", type=int, default=1)
    cli.add_argument("--seed", type=int, default=1)
    cli.add_argument("--repeat", type=int, default=1, help="runs of the compiled program")
    cli.add_argument("--g", type=float, default=5, help="brunel: relative inhibition")
    cli.add_argument("--eta", type=float, default=2, help="brunel: nu_ext / nu_thr")
    a = cli.parse_args()
    _, neurons, seconds = WORKLOADS[a.workload]
    a.neurons = neurons if a.neurons is None else a.neurons
    a.seconds = seconds if a.seconds is None else a.seconds
    if min(a.neurons, a.seconds, a.threads, a.repeat) <= 0:
        cli.error("--neurons, --seconds, --threads and --repeat must be positive")
    with tempfile.TemporaryDirectory(prefix="brian2_peer_") as directory:
        print(json.dumps(measure(a, directory)))


if __name__ == "__main__":
    main()
