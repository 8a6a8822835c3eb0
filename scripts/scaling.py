"""Draws the scaling study, and prints its tables.

Usage: uv run python scripts/scaling.py checkpoints/published/scaling docs/images/scaling.png
"""

import sys
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

import tdlab

INPUTS, OUTPUTS = 196, 5
BUDGETS = [5, 10, 20, 40, 100]
"""In CPU seconds."""


def count_weights(hidden: tuple[int, ...]) -> int:
    return sum((inputs + 1) * units for inputs, units in pairwise([INPUTS, *hidden, OUTPUTS]))


def finals(folder: str, metric: str) -> pd.DataFrame:
    rows = tdlab.load(folder, metric=metric).summary.query("stage == 'final'")
    hidden = rows["network.hidden"]
    return rows.assign(
        shape=["-".join(map(str, widths)) for widths in hidden],
        weights=[count_weights(widths) for widths in hidden],
        is_deep=[len(widths) > 1 for widths in hidden],
    ).sort_values(["is_deep", "weights", "total_games"])


def draw(axis: Axes, rows: pd.DataFrame, x: str, colour: object, label: str | None) -> None:
    reach = [rows["mean"] - rows["ci95_low"], rows["ci95_high"] - rows["mean"]]
    style = "s--" if rows["is_deep"].all() else "o-"
    axis.errorbar(
        rows[x], rows["mean"], reach, fmt=style, color=colour, label=label, ms=3, lw=1.2, elinewidth=0.6
    )


def figure(errors: pd.DataFrame, path: str) -> None:
    picture, axes = plt.subplots(1, 3, figsize=(12, 4.6), sharey=True, layout="constrained")
    for number, (games, rows) in enumerate(errors.groupby("total_games")):
        for is_deep, family in rows.groupby("is_deep"):
            draw(
                axes[0], family, "weights", str(0.7 - 0.35 * number), None if is_deep else f"{games:,} games"
            )
    colours = [*plt.get_cmap("viridis")(np.linspace(0.95, 0, 8)), "orange", "orangered", "darkred"]
    for colour, (shape, rows) in zip(colours, errors.groupby("shape", sort=False), strict=True):
        draw(axes[1], rows, "total_games", colour, None)
        draw(axes[2], rows, "cpu_seconds", colour, str(shape))
    for axis, title in zip(axes, ["Weights", "Training games", "CPU seconds"], strict=True):
        axis.set(xscale="log", yscale="log", xlabel=title)
        axis.grid(alpha=0.25)
    ticks = [8, 10, 12, 15, 20, 25, 30]
    axes[0].set(ylabel="Error (thousandths of a point)", yticks=ticks, yticklabels=ticks)
    axes[0].yaxis.set_minor_formatter(NullFormatter())
    lengths = sorted(set(errors["total_games"]))
    axes[1].set_xticks(lengths, [f"{games:,}" for games in lengths])
    axes[1].set_xticks([], minor=True)
    axes[0].legend(frameon=False, loc="lower left")
    axes[2].legend(title="Hidden units", frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    picture.suptitle("Means of three seeds, with 95% intervals. Dashed lines are deep networks.", fontsize=10)
    picture.savefig(path, dpi=110)


def at_budgets(rows: pd.DataFrame) -> pd.Series:
    """One shape's error, along straight lines between its runs on logarithmic axes."""
    costs, errors = np.log(rows["cpu_seconds"]), np.log(rows["mean"])
    return pd.Series(np.exp(np.interp(np.log(BUDGETS), costs, errors, left=np.nan, right=np.nan)), BUDGETS)


folder, path = sys.argv[1:]
errors, points = finals(folder, "reference_error"), finals(folder, "points/pubeval")
figure(errors, path)
for rows in (errors, points):
    columns = [
        "shape",
        "weights",
        "learner.alpha",
        "total_games",
        "cpu_seconds",
        "mean",
        "ci95_low",
        "ci95_high",
    ]
    print(rows[columns].round(3).to_string(index=False), end="\n\n")
by_budget = {shape: at_budgets(rows) for shape, rows in errors.groupby("shape", sort=False)}
print(pd.DataFrame(by_budget).round(1).to_string(na_rep=""))
