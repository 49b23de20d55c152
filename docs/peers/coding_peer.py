#!/usr/bin/env python3
"""Time random temporal words through noisy neurons in Numba, and print one JSON line.

It decodes by majority and computes no information, both in the peer's favour.
"""

import argparse
import json
import time

import numba
import numpy as np


@numba.njit(fastmath=True)
def send(rng: np.random.Generator, runs: int, bins: int, neurons: int, lost: float, extra: float, jitter: float) -> int:
    wrong = 0
    word, votes, shown = np.empty(bins, np.int32), np.empty(bins, np.int32), np.empty(bins, np.int32)
    for _ in range(runs):
        for b in range(bins):
            word[b], votes[b] = rng.random() < 0.5, 0
        for _ in range(neurons):
            if jitter == 0:
                for b in range(bins):
                    votes[b] += rng.random() < (1 - lost if word[b] else extra)
                continue
            shown[:] = 0
            for b in range(bins):
                if rng.random() < (1 - lost if word[b] else extra):
                    shown[(b + round(jitter * rng.standard_normal())) % bins if word[b] else b] = 1
            votes += shown
        for b in range(bins):
            wrong += (2 * votes[b] > neurons) != word[b]
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bins", type=int, default=50)
    parser.add_argument("--neurons", type=int, default=1)
    parser.add_argument("--lost", type=float, default=0.1)
    parser.add_argument("--extra", type=float, default=0.1)
    parser.add_argument("--jitter", type=float, default=0.0, help="in bins")
    parser.add_argument("--runs", type=int, required=True)
    args = parser.parse_args()
    rng, channel = np.random.default_rng(0), (args.bins, args.neurons, args.lost, args.extra, args.jitter)
    send(rng, 1, *channel)
    start = time.perf_counter()
    wrong = send(rng, args.runs, *channel)
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "runs_per_s": args.runs / seconds, "decode_error": wrong / args.runs / args.bins}))


if __name__ == "__main__":
    main()
