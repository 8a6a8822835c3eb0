"""Reads tdlab's run folders and checkpoints. docs/formats.md describes the files."""

import json
import os
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors import safe_open

ROOT = Path(__file__).resolve().parent.parent
PUBLISHED = ROOT / "checkpoints" / "published"


def runs_below(folder: Path) -> list[Path]:
    """The folders of the runs, but for those that an experiment's plan.json has set aside."""
    runs = {path.parent for path in folder.rglob("metrics.csv")}
    for path in folder.rglob("plan.json"):
        plan = json.loads(path.read_text(encoding="utf-8"))
        planned = {
            path.parent / entry["folder"] / f"seed-{seed}"
            for entry in plan["configurations"]
            for seed in plan[f"{entry['stage']}_seeds"]
        }
        runs = {run for run in runs if run in planned or not run.is_relative_to(path.parent)}
    return sorted(runs)


def load_metrics(experiment: Path) -> pd.DataFrame:
    """A row for each checkpoint of each planned run below a folder.

    Beside the metrics are the run's `seed`, `stage`, `state` and `folder`, and its settings under dotted
    keys. The run's length is `total_games`, since `games` is how far it had come at that row.
    """
    runs = []
    for folder in runs_below(experiment):
        config = tomllib.loads((folder / "config.toml").read_text(encoding="utf-8"))
        status = json.loads((folder / "status.json").read_text(encoding="utf-8"))
        settings = {
            f"{table}.{key}": str(value) if isinstance(value, list) else value
            for table in ("network", "learner")
            for key, value in config[table].items()
        }
        run = {"seed": config["seeds"][0], "total_games": config["games"], "folder": str(folder)}
        metrics = pd.read_csv(folder / "metrics.csv")
        runs.append(metrics.assign(**settings, **run, stage=status["stage"], state=status["state"]))
    if not runs:
        raise FileNotFoundError(f"no runs below {experiment}")
    return pd.concat(runs, ignore_index=True)


def final_rows(metrics: pd.DataFrame) -> pd.DataFrame:
    """The last checkpoint of each finished run: the one score that a run contributes to a claim."""
    return metrics[(metrics["state"] == "finished") & (metrics["games"] == metrics["total_games"])]


@dataclass(frozen=True)
class Checkpoint:
    header: dict[str, Any]
    layers: list[tuple[NDArray[np.float32], NDArray[np.float32]]]
    """Each layer's weights, shaped (inputs, outputs), and its biases."""


def newest_checkpoint(run: Path) -> Path:
    return max((run / "checkpoints").glob("*.safetensors"))


def load_checkpoint(path: Path) -> Checkpoint:
    with safe_open(path, framework="numpy") as file:
        layers = [
            (file.get_tensor(f"layers.{depth}.weight"), file.get_tensor(f"layers.{depth}.bias"))
            for depth in range(len(file.keys()) // 2)
        ]
        return Checkpoint(json.loads(file.metadata()["tdlab"]), layers)


def tdlab(*arguments: str | Path) -> Any:
    """Runs a command with --json. It uses the binary that TDLAB names, or else builds this checkout's."""
    program = [os.environ["TDLAB"]] if "TDLAB" in os.environ else "cargo run --quiet --release --".split()
    output = subprocess.run([*program, *arguments, "--json"], cwd=ROOT, check=True, stdout=subprocess.PIPE)
    return json.loads(output.stdout)
