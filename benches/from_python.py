"""How fast Python steps through games and values their positions.

Usage: uv run python benches/from_python.py
"""

import time
from collections.abc import Callable
from functools import partial

import tdlab

BATCH = 20_000
SINGLES = 2_000


def rate(count: int, work: Callable[[], object]) -> str:
    start = time.perf_counter()
    work()
    return f"{count / (time.perf_counter() - start):>10,.0f}"


def measure(lab: tdlab.Lab, name: str) -> None:
    game, network = lab.game(name), lab.network("champion", name)
    positions: list[tdlab.Position] = []
    while len(positions) < BATCH:
        played = game.play("champion", "random", seed=len(positions))
        positions += [position for position in played if not position.is_over]
    decisions = [position for position in positions if not position.is_chance][:SINGLES]
    rates = [
        rate(len(positions), partial(network.values, positions)),
        rate(SINGLES, lambda: [network.rank(position) for position in decisions]),
        rate(SINGLES, lambda: [game.apply(position, game.moves(position)[0]) for position in decisions]),
    ]
    lab.close()
    rates.insert(1, rate(len(positions), partial(network.values, positions)))
    print(f"{name:<12}", *rates)


print(f"{'A second':<12}", *(f"{title:>10}" for title in ["values", "afresh", "rankings", "steps"]))
for name in ["backgammon", "ultimate", "pentagame", "chess", "pong"]:
    measure(tdlab.Lab(), name)
