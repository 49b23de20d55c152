#!/usr/bin/env python3
"""Time a compiled Numba loop for the delta rule and backpropagation.

Prints one JSON line. The time covers making the data sets and training on them, on one
thread; interpreter start-up and JIT compilation are left out, in the peer's favour.

It does the work of the `gradient` kind with `stop: settled`: steepest descent on the summed
squared error, with the loss of all points after each epoch. Every run takes --max-epochs,
so compare `epochs_per_s`.
"""

import argparse
import json
import time
from collections.abc import Callable

import numba
import numpy as np

Trainer = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], float]


def make_trainer(args: argparse.Namespace) -> Trainer:
    """Return a function that trains one network in place and gives its last loss."""
    width, hidden, epochs, rate = args.dims + 1, args.hidden, args.max_epochs, 2 * args.learning_rate
    batch, momentum, squashes = args.batch or args.points, args.momentum, args.activation == "tanh"
    top = hidden + 1 if hidden else width

    @numba.njit(fastmath=True, inline="always")
    def forward(x: np.ndarray, i: int, w: np.ndarray, v: np.ndarray, activity: np.ndarray) -> float:
        total = 0.0
        if hidden:
            for h in range(hidden):
                drive = 0.0
                for k in range(width if width <= 8 else x.shape[1]):  # unrolled when narrow, vectorised when wide
                    drive += w[h, k] * x[i, k]
                activity[h] = np.tanh(drive) if squashes else drive
            for h in range(top):
                total += v[h] * activity[h]
        else:
            for k in range(width if width <= 8 else x.shape[1]):
                total += v[k] * x[i, k]
        return np.tanh(total) if squashes else total

    @numba.njit(fastmath=True, inline="always")
    def descend(weights: np.ndarray, velocity: np.ndarray, pull: np.ndarray) -> None:
        for k in range(len(weights)):
            velocity[k] = momentum * velocity[k] + rate * pull[k]
            weights[k] += velocity[k]
            pull[k] = 0

    @numba.njit(fastmath=True)
    def train(x: np.ndarray, y: np.ndarray, w: np.ndarray, v: np.ndarray) -> float:
        activity, flat = np.ones(top), w.reshape(-1)
        pull_w, pull_v = np.zeros_like(w), np.zeros_like(v)
        flat_pull, velocity_w, velocity_v = pull_w.reshape(-1), np.zeros_like(flat), np.zeros_like(v)
        loss = 0.0
        for _ in range(epochs):
            loss = 0.0
            for first in range(0, len(y), batch):
                for i in range(first, min(first + batch, len(y))):
                    output = forward(x, i, w, v, activity)
                    loss += (y[i] - output) ** 2
                    delta = (y[i] - output) * (1 - output * output if squashes else 1.0)
                    for h in range(top):
                        pull_v[h] += delta * (activity[h] if hidden else x[i, h])
                    for h in range(hidden):
                        share = delta * v[h] * (1 - activity[h] ** 2 if squashes else 1.0)
                        for k in range(width):
                            pull_w[h, k] += share * x[i, k]
                descend(flat, velocity_w, flat_pull)
                descend(v, velocity_v, pull_v)
            if batch < len(y):
                loss = 0.0
                for i in range(len(y)):
                    loss += (y[i] - forward(x, i, w, v, activity)) ** 2
        return loss

    return train


def draw(rng: np.random.Generator, args: argparse.Namespace) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return Gaussian inputs, whose last column is the bias input, random labels and first weights."""
    width = args.dims + 1
    x = rng.standard_normal((args.points, width))
    x[:, -1] = 1
    y = np.where(rng.random(args.points) < 0.5, -1.0, 1.0)
    top = args.hidden + 1 if args.hidden else width
    return x, y, rng.standard_normal((args.hidden, width)) / width**0.5, rng.uniform(-1, 1, top) / top**0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--points", type=int, required=True)
    parser.add_argument("--dims", type=int, default=2)
    parser.add_argument("--hidden", type=int, default=0)
    parser.add_argument("--activation", choices=["tanh", "linear"], default="tanh")
    parser.add_argument("--batch", type=int, help="all points if left out")
    parser.add_argument("--learning-rate", type=float, default=1e-6)
    parser.add_argument("--momentum", type=float, default=0.0)
    parser.add_argument("--max-epochs", type=int, default=1000)
    parser.add_argument("--runs", type=int, required=True)
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    train = make_trainer(args)
    x, y, w, v = draw(rng, args)
    train(x[:1], y[:1], w, v)

    start = time.perf_counter()
    loss = sum(train(*draw(rng, args)) for _ in range(args.runs)) / args.runs
    seconds = time.perf_counter() - start
    rate = args.runs / seconds
    print(json.dumps({"seconds": seconds, "runs_per_s": rate, "epochs_per_s": rate * args.max_epochs, "loss": loss}))


if __name__ == "__main__":
    main()
