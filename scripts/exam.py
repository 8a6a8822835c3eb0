"""Grades a network on GNU Backgammon's reference tables, through `tdlab hint`.

Usage: python3 scripts/exam.py path/to/tdlab PLAYER...
"""

import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def table(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader((ROOT / path).read_text().splitlines(), delimiter="\t"))


def ask(tdlab: str, player: str, questions: list[str]) -> list[Any]:
    command = [tdlab, "hint", "-", "--json", "--player", player]
    answers = subprocess.run(
        command, input="\n".join(questions), stdout=subprocess.PIPE, text=True, check=True
    )
    return [json.loads(line) for line in answers.stdout.splitlines()]


def play_loss(row: dict[str, str], answer: Any) -> float:
    losses = dict(entry.split(":") for entry in row["plays"].split())
    return float(losses[answer["plays"][0]["result"]])


def cube_loss(row: dict[str, str], answer: Any) -> float:
    """What the doubler's decision gives away, plus what the taker's does."""
    no_double, take, drop = (float(row[name]) for name in ("no_double", "double_take", "double_pass"))
    doubled = min(take, drop)
    doublers = max(no_double, doubled) - (doubled if answer["action"].startswith("double") else no_double)
    return doublers + (take if answer["action"].endswith("take") else drop) - doubled


def main(tdlab: str, *players: str) -> None:
    plays, cubes = table("src/game/backgammon/data/plays.tsv"), table("tests/data/cube.tsv")
    for player in players:
        played = ask(tdlab, player, [f"{row['position']} {row['dice']}" for row in plays])
        turned = ask(tdlab, player, [row["position"] for row in cubes])
        error = 1000 * statistics.mean(map(play_loss, plays, played))
        cube = statistics.mean(map(cube_loss, cubes, turned))
        print(f"{player}: error {error:.1f} on plays, loss {cube:.4f} on cube decisions")


if __name__ == "__main__":
    main(*sys.argv[1:])
