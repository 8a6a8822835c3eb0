"""Copies a ReLU checkpoint with its dead units drawn afresh, for `start_from`.

The copy plays as the original does. A unit that has stopped firing gets no gradient, and weight decay
then takes its weights to zero.

Usage: uv run --directory notebooks ../scripts/revive.py /path/to/old.safetensors /path/to/new.safetensors
"""

import sys

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

NEGLIGIBLE = 0.02


def main(source: str, target: str) -> None:
    tensors, draw = load_file(source), np.random.default_rng(1)
    for depth in range(len(tensors) // 2 - 1):
        incoming, outgoing = (tensors[f"layers.{at}.weight"] for at in (depth, depth + 1))
        is_dead = np.abs(outgoing).max(axis=1) < NEGLIGIBLE
        reach = 0.1 if depth == 0 else np.sqrt(3 / len(incoming))
        incoming[:, is_dead] = draw.uniform(-reach, reach, (len(incoming), is_dead.sum()))
        tensors[f"layers.{depth}.bias"][is_dead] = -0.2 if depth == 0 else 0
        outgoing[is_dead] = 0
        print(f"layer {depth}: {is_dead.sum()} of {len(is_dead)} units")
    with safe_open(source, "numpy") as file:
        save_file(tensors, target, file.metadata())


if __name__ == "__main__":
    main(*sys.argv[1:])
