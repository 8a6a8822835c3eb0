"""Sets the totals of `tdlab analyse` beside those of GNU Backgammon's own analysis, both at 2-ply.

Usage: python3 scripts/analyses.py path/to/tdlab MATCH-FILE...
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GNUBG = os.environ.get("GNUBG") or shutil.which("gnubg") or "/usr/games/gnubg"
COMMANDS = """set threads 1
set analysis chequerplay evaluation plies 2
set analysis cubedecision evaluation plies 2
import mat match.mat
analyse match
show statistics match
"""


def by_gnubg(path: str) -> dict[str, list[float]]:
    """Each player's loss by checker plays, loss by cube decisions, and luck."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(path, Path(folder, "match.mat"))
        Path(folder, "commands").write_text(COMMANDS)
        said = subprocess.check_output(
            [GNUBG, "-t", "-q", "-r", "-c", "commands"],
            cwd=folder,
            env={"HOME": folder, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def totals(section: str, row: str) -> list[float]:
        line = next(line for line in said.split(section)[1].splitlines() if line.startswith(row))
        without_brackets = re.sub(r"\(.*?\)", "", line)
        return [float(figure) for figure in re.findall(r"[-+]?\d+\.\d+", without_brackets)]

    names = re.split(r"\s{2,}", re.findall(r"^Player\s+(.*)", said, re.MULTILINE)[-1].strip())
    checker, cube = (
        totals(section, "Error total") for section in ("Chequerplay statistics", "Cube statistics")
    )
    luck = totals("Luck statistics", "Luck total")
    return {name: [abs(checker[side]), abs(cube[side]), luck[side]] for side, name in enumerate(names)}


def main(tdlab: str, *paths: str) -> None:
    for path in paths:
        theirs = by_gnubg(path)
        for player in json.loads(subprocess.check_output([tdlab, "analyse", path, "--json"]))["players"]:
            ours = [player["checker"]["loss"], player["cube"]["loss"], player["luck"]]
            cells = [
                f"{figure:.3f}" for pair in zip(ours, theirs[player["name"]], strict=True) for figure in pair
            ]
            print("|", " | ".join([Path(path).stem, player["name"], *cells]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
