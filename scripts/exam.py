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

DATA = Path(__file__).resolve().parent.parent / "crates/games/src/backgammon/data"


def table(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / path).read_text().splitlines(), delimiter="\t"))


def ask(tdlab: str, player: str, questions: list[str]) -> list[Any]:
    command = [tdlab, "hint", "-", "--json", "--top", "1", "--player", player]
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


def question(row: dict[str, str]) -> str:
    """A row at a match score has a Match ID, which holds any dice."""
    return row.get("ids") or f"{row['position']} {row.get('dice', '')}"


def main(tdlab: str, *players: str) -> None:
    exams = [
        ("cubeless plays", "plays.tsv", play_loss),
        ("money cubes", "cube.tsv", cube_loss),
        ("match plays", "match-plays.tsv", play_loss),
        ("match cubes", "match-cube.tsv", cube_loss),
    ]
    for player in players:
        for name, path, loss in exams:
            rows = table(path)
            answers = ask(tdlab, player, [question(row) for row in rows])
            print(f"{player}: error {1000 * statistics.mean(map(loss, rows, answers)):.1f} on {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
