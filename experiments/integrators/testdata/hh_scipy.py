"""Print hh_scipy.json: Hodgkin-Huxley under three drives, solved by SciPy's DOP853."""

import json

import numpy as np
import scipy
from scipy.integrate import solve_ivp
from scipy.special import exprel

DURATION = 60
DRIVES: list[dict[str, float]] = [
    {"current": 18},
    {"current": -10, "pulse_start": 5, "pulse_end": 25},  # a rebound spike
    {"current": 4, "ac_amplitude": 6, "ac_frequency": 70},
]


def rates(v: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the opening and closing rates of m, h and n."""
    opening = [1 / exprel(-(v + 40) / 10), 0.07 * np.exp(-(v + 65) / 20), 0.1 / exprel(-(v + 55) / 10)]
    closing = [4 * np.exp(-(v + 65) / 18), 1 / (1 + np.exp(-(v + 35) / 10)), 0.125 * np.exp(-(v + 65) / 80)]
    return np.array(opening), np.array(closing)


def slope(t: float, y: np.ndarray, level: float, amplitude: float, hertz: float) -> list[float]:
    """Return the derivatives of v, m, h and n."""
    v, m, h, n = y
    opening, closing = rates(v)
    ionic = 120 * m**3 * h * (v - 50) + 36 * n**4 * (v + 77) + 0.3 * (v + 54.387)
    current = level + amplitude * np.sin(2e-3 * np.pi * hertz * t)
    return [current - ionic, *(opening * (1 - y[1:]) - closing * y[1:])]


def solve(drive: dict[str, float]) -> dict[str, object]:
    """Return v at every millisecond and the spike times, restarting at the pulse's edges."""
    opening, closing = rates(-65)
    y, voltages, spikes = np.array([-65, *(opening / (opening + closing))]), [-65.0], []
    for t in range(DURATION):
        level = drive["current"] if drive.get("pulse_start", 0) <= t < drive.get("pulse_end", DURATION) else 0
        arguments = (level, drive.get("ac_amplitude", 0), drive.get("ac_frequency", 0))
        part = solve_ivp(
            slope, (t, t + 1), y, "DOP853", args=arguments, rtol=1e-13, atol=1e-14, events=lambda _, y, *__: y[0]
        )
        crossings = zip(part.t_events[0], part.y_events[0], strict=True)
        spikes += [time for time, state in crossings if slope(time, state, *arguments)[0] > 0]
        y = part.y[:, -1]
        voltages.append(y[0])
    return {"params": {**drive, "duration": DURATION}, "v_mv": voltages, "spikes_ms": spikes}


print(json.dumps({"scipy": scipy.__version__, "runs": [solve(drive) for drive in DRIVES]}))
