#!/usr/bin/env python3
"""Time Hopfield recall with Hebb's rule in Numba, and print one JSON line.

The time covers drawing the patterns and relaxing the cue, on one thread, but not compilation.

  overlaps  keeps the state's overlap with each pattern, and no matrix
  matrix    forms the weights with BLAS and keeps every field up to date
"""

import argparse
import json
import os
import time

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numba
import numpy as np


@numba.njit(fastmath=True)
def by_overlaps(xi: np.ndarray, state: np.ndarray) -> None:
    neurons, patterns = xi.shape
    overlaps = np.zeros(patterns, np.float32)
    for i in range(neurons):
        for mu in range(patterns):
            overlaps[mu] += np.float32(xi[i, mu]) * state[i]
    order = np.arange(neurons)
    moving = True
    while moving:
        moving = False
        np.random.shuffle(order)
        for i in order:
            field = np.float32(0)
            for mu in range(patterns):
                field += np.float32(xi[i, mu]) * overlaps[mu]
            if field * state[i] < patterns:
                moving = True
                state[i] = -state[i]
                change = np.float32(2) * state[i]
                for mu in range(patterns):
                    overlaps[mu] += np.float32(xi[i, mu]) * change


@numba.njit(fastmath=True)
def by_matrix(xi: np.ndarray, state: np.ndarray) -> None:
    x = xi.astype(np.float32)
    weights = x @ x.T
    np.fill_diagonal(weights, 0)
    fields = weights @ state
    order = np.arange(len(state))
    moving = True
    while moving:
        moving = False
        np.random.shuffle(order)
        for i in order:
            if fields[i] * state[i] < 0:
                moving = True
                state[i] = -state[i]
                change = np.float32(2) * state[i]
                for j in range(len(state)):
                    fields[j] += change * weights[i, j]


def recall(rng: np.random.Generator, args: argparse.Namespace) -> bool:
    size = args.neurons * args.patterns
    bits = np.unpackbits(np.frombuffer(rng.bytes((size + 7) // 8), np.uint8), count=size)
    xi = (2 * bits.view(np.int8) - 1).reshape(args.neurons, args.patterns)
    state = xi[:, 0].astype(np.float32)
    state[: round(args.flip * args.neurons)] *= -1
    (by_overlaps if args.solver == "overlaps" else by_matrix)(xi, state)
    return bool(state @ xi[:, 0] >= 0.9 * args.neurons)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("solver", choices=["overlaps", "matrix"])
    parser.add_argument("--neurons", type=int, default=1000)
    parser.add_argument("--patterns", type=int, default=140)
    parser.add_argument("--flip", type=float, default=0)
    parser.add_argument("--runs", type=int, required=True)
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    recall(rng, args)
    start = time.perf_counter()
    recalled = sum(recall(rng, args) for _ in range(args.runs))
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "runs_per_s": args.runs / seconds, "success": recalled / args.runs}))


if __name__ == "__main__":
    main()
