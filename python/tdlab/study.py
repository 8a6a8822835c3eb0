"""An experiment's runs and verdicts, as frames."""

import base64
import html
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import Error

Json = dict[str, Any]
INTERVAL = ["ci95_low", "ci95_high"]
SUMMARY = ["seeds", "mean", *INTERVAL, "cpu_seconds", "diverged", "dead"]
CURVES = ["metric", "games", "cpu_seconds", "seeds", "mean", *INTERVAL]
TEST = ["conclusive", *INTERVAL, "p_value", "holm_low", "holm_high", "holm_p_value", "within_margin"]
COMPARISONS = ["basis", "a", "b", "metric", "difference", *TEST, "seeds_needed", "withheld"]


@dataclass(frozen=True)
class Run:
    configuration: str
    stage: str
    """`final`, or `tuning` if it only helped to pick a setting."""
    seed: int
    status: str
    """`finished`, `unfinished`, `paused`, `diverged` or `failed`."""
    score: float | None
    """The newest, in the study's `metric`."""
    settings: Json = field(repr=False)
    _folder: Path = field(repr=False)
    _checkpoint: Path | None = field(repr=False)
    _stamp: tuple[int, int] | None = field(repr=False)

    @property
    def folder(self) -> Path:
        if stamp_of(self._checkpoint) != self._stamp:
            raise Error(
                f"{self._checkpoint} has been moved or replaced since this study was loaded; "
                "experiments that are to stand side by side each need a `name` of their own"
            )
        return self._folder

    @property
    def checkpoint(self) -> Path:
        """Its newest network."""
        folder = self.folder
        if self._checkpoint is None:
            raise Error(f"{folder} has no checkpoint to use: the run diverged, or its file is missing")
        return self._checkpoint

    def __fspath__(self) -> str:
        """So that a run will do wherever a player is named."""
        return str(self.checkpoint)


def stamp_of(file: Path | None) -> tuple[int, int] | None:
    """Changes when another run takes over the file's path."""
    if file is None or not file.exists():
        return None
    status = file.stat()
    return status.st_ino, status.st_mtime_ns


class Study:
    """An experiment as it stood when it was loaded.

    The frames have a column for each setting, under its dotted key. Rows of tuning runs have the `stage`
    `tuning`, and come after those that the answer rests on.
    """

    def __init__(self, data: Json) -> None:
        self.folder = Path(data["folder"]).absolute()
        self.report: Json = data["report"]
        """All that `tdlab report --json` prints."""
        self.answer: str = self.report["answer"]
        self.warnings: list[str] = self.report["warnings"]
        self.metric: str = self.report["metric"]
        """What the answer and the summary judge by, such as `points/pubeval`."""
        self._configurations: list[Json] = data["configurations"]
        self._figure: str | None = data["figure"]
        self.runs = [run_of(own, run) for own in self._configurations for run in own["runs"]]
        """The best configuration's come first."""

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each configuration, best first, with its mean final score over its seeds."""
        rows = [own | ends(own["ci95"]) for own in self._configurations]
        frame = pd.DataFrame(rows, columns=SUMMARY).astype(dict.fromkeys(["mean", "cpu_seconds"], float))
        return self._labelled(frame, list(range(len(rows))))

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """A row for each checkpoint of each run, with the columns of its `metrics.csv`."""
        rows, places = [], []
        for place, own in enumerate(self._configurations):
            for run in own["runs"]:
                for cells in run["rows"]:
                    measured = zip(run["columns"], cells, strict=True)
                    numbers = {name: float("nan") if cell is None else cell for name, cell in measured}
                    rows.append({"seed": run["seed"], "status": run["status"], **numbers})
                    places.append(place)
        frame = pd.DataFrame(rows, columns=None if rows else ["seed", "status", "games", "plies"])
        return self._labelled(frame.astype({"games": "int64", "plies": "int64"}), places)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each configuration, metric and checkpoint, with the mean over the seeds."""
        rows, places = [], []
        for place, own in enumerate(self._configurations):
            rows += [point | ends(point["ci95"]) for point in own["curves"]]
            places += [place] * len(own["curves"])
        return self._labelled(pd.DataFrame(rows, columns=CURVES), places)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each pair of configurations and each basis. `a` is ahead, and `difference` is a − b."""
        bases = {
            "final": self.report["comparisons"],
            "equal_time": (self.report["equal_time"] or {}).get("comparisons", []),
            "head_to_head": self.report["head_to_head"],
        }
        rows = []
        for basis, pairs in bases.items():
            for pair in pairs:
                test = pair["test"] or {"conclusive": False, "within_margin": False}
                holm = ends(test.get("holm_ci95"), ["holm_low", "holm_high"])
                rows.append({"basis": basis} | pair | test | ends(test.get("ci95")) | holm)
        return pd.DataFrame(rows, columns=COMPARISONS)

    def _labelled(self, frame: pd.DataFrame, places: list[int]) -> pd.DataFrame:
        """Adds the name and the settings of each row's configuration."""
        names = pd.DataFrame(
            {"configuration": it["label"], "stage": it["stage"]} for it in self._configurations
        )
        settings = pd.DataFrame(cells_of(own["settings"]) for own in self._configurations)
        # pandas cannot sort one layer's width among the lists of several.
        hidden = settings["network.hidden"]
        if any(isinstance(widths, tuple) for widths in hidden):
            settings["network.hidden"] = [it if isinstance(it, tuple) else (it,) for it in hidden]
        # In most frames `games` is how far a run had come.
        settings = settings.rename(columns={"games": "total_games"})
        names, settings = (it.iloc[places].reset_index(drop=True) for it in (names, settings))
        return pd.concat([names, frame, settings], axis="columns")

    def _further_warnings(self) -> list[str]:
        """The answer has its own caveats in it."""
        return [f"Warning: {warning}" for warning in self.warnings if warning not in self.answer]

    def __repr__(self) -> str:
        return "\n".join([self.answer, *self._further_warnings()])

    def _repr_html_(self) -> str:
        parts = [f"<p><b>{html.escape(self.answer)}</b></p>"]
        parts += [f"<p>{html.escape(warning)}</p>" for warning in self._further_warnings()]
        claims = self.summary[self.summary["stage"] == self.summary["stage"][0]]
        table = claims[["configuration", "seeds", "mean", *INTERVAL]].rename(columns={"mean": self.metric})
        parts.append(table.to_html(index=False, max_rows=20, na_rep="", float_format="{:.3f}".format))
        if self._figure:
            source = "data:image/svg+xml;base64," + base64.b64encode(self._figure.encode()).decode()
            parts.append(f'<img src="{source}" alt="Learning curves">')
        return "\n".join(parts)


def run_of(configuration: Json, run: Json) -> Run:
    checkpoint = Path(run["checkpoint"]).absolute() if run["checkpoint"] else None
    return Run(
        configuration=configuration["label"],
        stage=configuration["stage"],
        seed=run["seed"],
        status=run["status"],
        score=run["score"],
        _folder=Path(run["dir"]).absolute(),
        settings=configuration["settings"],
        _checkpoint=checkpoint,
        _stamp=stamp_of(checkpoint),
    )


def ends(interval: list[float] | None, names: list[str] = INTERVAL) -> dict[str, float]:
    return dict(zip(names, interval or [float("nan")] * 2, strict=True))


def cells_of(settings: Json) -> Json:
    """pandas can group by a tuple, and not by a list."""
    return {key: tuple(value) if isinstance(value, list) else value for key, value in settings.items()}
