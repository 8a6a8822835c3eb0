"""Prints the figures of docs/performance.md. It needs a quiet Linux machine, gnubg and open_spiel.

Usage: python3 scripts/performance.py path/to/tdlab
"""

import importlib
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TDLAB = sys.argv[1]
ROUNDS = 5
NO_EVALUATION = ["evaluation.games=0", "evaluation.final_games=0", "evaluation.every=1e9", "seeds=[1]"]


def command(verb: str, experiment: str, settings: list[str], *options: str) -> list[str]:
    sets = [word for setting in settings for word in ("--set", setting)]
    return [TDLAB, verb, str(ROOT / "experiments" / f"{experiment}.toml"), *sets, *options, "--json"]


def ask(arguments: list[str], threads: int = 1) -> Any:
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    return json.loads(subprocess.run(arguments, capture_output=True, check=True, env=environment).stdout)


def bench(experiment: str, *settings: str, device: str = "cpu", jobs: int = 1) -> float:
    options = ["--device", device, "--jobs", str(jobs), "--seconds", "1.5"]
    result = ask(command("bench", experiment, list(settings), *options))
    return float(result["measurements"][0]["plies_per_second"])


def medians(*measures: Callable[[], float]) -> list[float]:
    """Takes the measurements in turn, so that a change in the machine's speed touches all alike."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return [statistics.median(values) for values in zip(*rounds, strict=True)]


def gain(measure: Callable[[int], float]) -> float:
    """What two cores give over one."""
    return statistics.median(measure(2) / measure(1) for _ in range(ROUNDS))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def rounded(rate: float) -> str:
    return f"{float(f'{rate:.2g}'):,.0f}"


def train(experiment: str, settings: list[str], *options: str) -> Any:
    with tempfile.TemporaryDirectory() as out:
        return ask(command("run", experiment, settings, "--out", out, *options))


def devices(deep: list[str]) -> None:
    table("Plies a second", "`cpu`", "`ndarray`")
    for name, experiment, settings in [
        ("classic", "classic", []),
        ("modern", "modern", []),
        ("deep", "deep", deep),
    ]:
        rates = medians(*(partial(bench, experiment, *settings, device=d) for d in ("cpu", "ndarray")))
        row(name, *map(rounded, rates))


def scaling(deep: list[str]) -> None:
    def speed(jobs: int) -> float:
        started = time.perf_counter()
        train("modern", [*NO_EVALUATION, "seeds=[1,2]", "games=40000"], "--jobs", str(jobs))
        return 1 / (time.perf_counter() - started)

    def processes(count: int) -> float:
        with ThreadPoolExecutor(count) as pool:
            return sum(pool.map(bench, ["modern"] * count))

    table("Work", "Speed on two cores over one")
    for what, measure in [
        ("two modern runs and their report", speed),
        ("one deep run", lambda jobs: bench("deep", *deep, jobs=jobs)),
        ("the machine itself: two separate processes", processes),
    ]:
        row(what, f"{gain(measure):.2f}")


def sizes() -> None:
    table("Modern recipe with", "Microseconds a ply")
    variants = {f"{width} units": [f"network.hidden={width}"] for width in (40, 80, 160, 320)}
    for batch in (16, 256):
        # Plain steps on such a batch saturate every unit, and that network would rank moves at another speed.
        steps = ["learner.optimiser=adam", "learner.alpha=0.003", "learner.final_alpha=0"]
        variants[f"80 units, Adam and a batch of {batch}"] = [f"learner.batch={batch}", *steps]
    rates = medians(*(partial(bench, "modern", *settings) for settings in variants.values()))
    for what, rate in zip(variants, rates, strict=True):
        row(what, f"{1e6 / rate:.1f}")


def memory() -> None:
    def peak(games: int) -> str:
        with tempfile.TemporaryDirectory() as out:
            arguments = command(
                "run", "modern", [*NO_EVALUATION, f"games={games}"], "--out", out, "--only", "0"
            )
            child = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            highest = "0"
            while child.poll() is None:
                found = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
                highest = found[0] if found else highest
                time.sleep(0.02)
            return f"{int(highest) / 1024:.0f}"

    for games in (10_000, 100_000):
        row(f"modern recipe: megabytes at the peak over {games:,} games", peak(games))


def sprint() -> None:
    result = train("sprint", [], "--metric", "win_rate")["report"]["configurations"][0]
    row("`sprint.toml`: CPU seconds, mean of five seeds", f"{result['cpu_seconds']:.1f}")
    row("`sprint.toml`: wins against pubeval, mean of five seeds", f"{result['mean']:.1%}")


def matches() -> None:
    for a, b, games in [
        ("pubeval", "pubeval", 6000),
        ("champion", "champion", 1000),
        ("champion@1", "champion@1", 30),
        ("gnubg", "gnubg", 200),
    ]:
        started = time.perf_counter()
        ask([TDLAB, "match", a, b, "--games", str(games), "--json"])
        row(f"`{a}` against itself: games a second", rounded(games / (time.perf_counter() - started)))


def others() -> None:
    gnubg = shutil.which("gnubg", path=os.environ["PATH"] + ":/usr/games") or "gnubg"
    said = subprocess.run(
        [gnubg, "-t", "-q", "-r"], input="set threads 1\ncalibrate 300\n", capture_output=True, text=True
    )
    row(
        "GNU Backgammon: evaluations a second, by its `calibrate`",
        rounded(float(re.findall(r"(\d+) static evaluations/second", said.stdout)[-1])),
    )
    reference = ROOT / "crates/games/src/backgammon/data/plays.tsv"
    plays = [line.split("\t") for line in reference.read_text().splitlines()[1:]]
    for player in ("gnubg", "champion"):
        questions, started = "".join(f"{play[0]} {play[1]}\n" for play in plays) * 3, time.perf_counter()
        subprocess.run(
            [TDLAB, "hint", "-", "--json", "--player", player],
            input=questions,
            capture_output=True,
            text=True,
            check=True,
        )
        row(
            f"`{player}`: decisions a second, through `hint`",
            rounded(3 * len(plays) / (time.perf_counter() - started)),
        )

    game, games, started = importlib.import_module("pyspiel").load_game("backgammon"), 0, time.perf_counter()
    while time.perf_counter() - started < 3:
        state, games = game.new_initial_state(), games + 1
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
    theirs, started = games / (time.perf_counter() - started), time.perf_counter()
    ask([TDLAB, "match", "random", "random", "--games", "30000", "--json"])
    ours = 30_000 / (time.perf_counter() - started)
    row("`random` against itself: games a second", rounded(ours))
    row("the same in OpenSpiel, from Python", rounded(theirs))


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        # Most ReLUs fall silent as a network learns, so the deep recipe is timed after a while.
        warm = ask(command("run", "deep", [*NO_EVALUATION, "games=50000"], "--out", out, "--only", "0"))
        deep = [f"start_from={warm['runs'][0]['checkpoint']}"]
        devices(deep)
        scaling(deep)
    sizes()
    table("Measure", "Figure")
    memory()
    sprint()
    matches()
    others()


if __name__ == "__main__":
    main()
