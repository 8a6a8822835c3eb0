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


def dotted(table: dict[str, Any], prefix: str) -> dict[str, Any]:
    """The values under keys such as `learner.options.beta`. A list becomes text, to fit in a cell."""
    settings: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            settings |= dotted(value, f"{prefix}.{key}")
        else:
            settings[f"{prefix}.{key}"] = str(value) if isinstance(value, list) else value
    return settings


def load_metrics(experiment: str | Path) -> pd.DataFrame:
    """A row for each checkpoint of each planned run below a folder.

    Beside the metrics are the run's `seed`, `stage`, `state` and `folder`, and its settings under dotted
    keys. The run's length is `total_games`, since `games` is how far it had come at that row.
    """
    runs = []
    for folder in runs_below(Path(experiment)):
        config = tomllib.loads((folder / "config.toml").read_text(encoding="utf-8"))
        status = json.loads((folder / "status.json").read_text(encoding="utf-8"))
        settings = dotted(config["network"], "network") | dotted(config["learner"], "learner")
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
    tensors: dict[str, NDArray[np.float32]]
    """Every tensor of any model, under its name."""

    @property
    def layers(self) -> list[tuple[NDArray[np.float32], NDArray[np.float32]]]:
        """For the model `mlp`: each layer's weights, shaped (inputs, outputs), and its biases."""
        depths = range(len(self.tensors) // 2)
        names = [(f"layers.{depth}.weight", f"layers.{depth}.bias") for depth in depths]
        if {name for pair in names for name in pair} != set(self.tensors):
            raise ValueError(f"this model is no stack of layers; its `tensors` are {list(self.tensors)}")
        return [(self.tensors[weight], self.tensors[bias]) for weight, bias in names]


def newest_checkpoint(run: str | Path) -> Path:
    return max((Path(run) / "checkpoints").glob("*.safetensors"))


def load_checkpoint(path: str | Path) -> Checkpoint:
    with safe_open(path, framework="numpy") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}
        return Checkpoint(json.loads(file.metadata()["tdlab"]), tensors)


def tdlab(*arguments: str | Path | float) -> Any:
    """Runs a command with --json, in the current folder.

    It uses the program that TDLAB names, which may be a lab's, or else builds this checkout's.
    """
    cargo = ["cargo", "run", "--quiet", "--release", f"--manifest-path={ROOT / 'Cargo.toml'}", "--"]
    program = [os.environ["TDLAB"]] if "TDLAB" in os.environ else cargo
    output = subprocess.run([*program, *map(str, arguments), "--json"], check=True, stdout=subprocess.PIPE)
    return json.loads(output.stdout)
