"""Prints the backgammon ladder of docs/results.md. It needs gnubg, and takes over a CPU-hour.

Usage: python3 scripts/ladder.py path/to/tdlab [PATTERN]
With a pattern, it plays only the matches whose two names contain it.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from typing import Any

TURNS_A_GAME = 54


def ask(tdlab: str, *arguments: str) -> Any:
    return json.loads(
        subprocess.run([tdlab, *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout
    )


def points(result: Any) -> str:
    low, high = result["points_ci95"]
    return f"{result['points_per_game']:+.3f} ({low:+.3f} to {high:+.3f})".replace("-", "−")


def time_decisions(tdlab: str) -> None:
    """Self-play on one thread, by the clock. A match of two games stands for the cost of starting."""

    def seconds(player: str, games: int) -> float:
        started = time.perf_counter()
        ask(tdlab, "match", player, player, "--games", str(games), "--jobs", "1")
        return time.perf_counter() - started

    for suffix, games in [("", 400), ("@1", 100), ("@2", 60)]:
        for player in [f"champion{suffix}", f"gnubg{suffix}"]:
            each = (seconds(player, games + 2) - seconds(player, 2)) / games / TURNS_A_GAME
            print(f"{player}: {1000 * each:.3g} ms a decision", flush=True)


def main(tdlab: str, pattern: str = "") -> None:
    if not pattern:
        time_decisions(tdlab)
    with tempfile.TemporaryDirectory() as out:
        sweep = ["--set", 'sweep."network.hidden"=[80,160]', "--set", "evaluation.games=0"]
        runs = ask(tdlab, "run", "--out", out, *sweep)["runs"]
        paths = {f"classic {run['label'].split('=')[1]}": run["checkpoint"] for run in runs}
        print("CPU seconds of the classic networks:", [round(run["cpu_seconds"]) for run in runs])
        # Where both players are fast, more games cost less than taking out the luck.
        for a, b, games, is_adjusted in [
            ("champion", "gnubg", 10000, True),
            ("champion@1", "gnubg@1", 2000, True),
            ("champion@1", "gnubg", 1000, True),
            ("random", "gnubg", 1000, False),
            ("pubeval", "gnubg", 4000, False),
            ("minimax", "gnubg", 2000, False),
            ("classic 80", "gnubg", 4000, False),
            ("classic 160", "gnubg", 4000, False),
            ("minimax", "pubeval", 3000, False),
            ("minimax", "classic 80", 3000, False),
            ("minimax", "classic 160", 3000, False),
            ("minimax", "champion", 3000, False),
            ("champion@2", "gnubg@2", 1200, True),
        ]:
            if not re.search(pattern, f"{a} {b}"):
                continue
            options = ["--games", str(games)] + ["--luck"] * is_adjusted
            result = ask(tdlab, "match", paths.get(a, a), paths.get(b, b), *options)
            saving = result["luck_adjusted"]["variance_saving"] if is_adjusted else 1
            shown = result["luck_adjusted"] if is_adjusted else result
            cells = [a, b, points(shown), f"{shown['win_rate']:.1%}", f"{games:,}", f"{games * saving:,.0f}"]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
