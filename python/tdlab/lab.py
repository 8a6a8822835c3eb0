"""The way in: a program, and all that it can be asked."""

import warnings
from typing import Any, Self

from .child import AnyPath, find_program
from .commands import execute
from .experiments import Settings, assignments, file_of
from .games import Game
from .networks import Network
from .server import Server
from .study import Study


class Lab:
    """tdlab's own program or, given its path, a lab with games, models or rules of its own."""

    def __init__(self, program: AnyPath | None = None) -> None:
        self.program = find_program(program)
        self._server = Server(self.program)

    def run(
        self,
        experiment: Settings | AnyPath,
        out: AnyPath = ".",
        *,
        overrides: Settings | None = None,
        device: str | None = None,
        jobs: int | None = None,
        metric: str | None = None,
        baseline: str | None = None,
        progress: bool = True,
    ) -> Study:
        """Trains whatever is unfinished of an experiment, which is a file or a dictionary of its keys.

        The options are those of `tdlab run`, with `overrides` for `--set`. After an interrupt, the same
        call carries on. A run that diverges only warns, since the study's answer allows for it.
        """
        options = flags(out=out, device=device, jobs=jobs, metric=metric, baseline=baseline)
        options += assignments(overrides or {})
        with file_of(experiment, overrides or {}) as file:
            outcome = execute(self.program, ["run", *options, "--", str(file)], progress)
            if not (outcome.answer and outcome.answer["report"]):
                outcome.checked()
        study = self.load(outcome.answer["folder"], metric=metric, baseline=baseline)
        if outcome.error:
            states = {run.status for run in study.runs}
            if "diverged" not in states or states & {"failed", "unfinished"}:
                raise outcome.error
            warnings.warn(str(outcome.error), stacklevel=2)
        return study

    def load(
        self, folder: AnyPath, *, metric: str | None = None, baseline: str | None = None, all: bool = False
    ) -> Study:
        """The runs below a folder, finished or not. The options are those of `tdlab report`."""
        options = flags(metric=metric, baseline=baseline) + (["--all"] if all else [])
        return Study(self.command("report", "--data", *options, "--", folder))

    def game(self, name: str = "backgammon") -> Game:
        return self._game(self._server.ask(str(name), "game"))

    def network(self, name: AnyPath = "champion", game: str | None = None) -> Network:
        """A checkpoint, a run's folder or `champion`, with any look-ahead for `rank`, such as `@2`.

        A file names its own game.
        """
        found = self._server.ask(game and str(game), "network", name=str(name))
        return Network(self._game(found["game"]), found["games"], found["settings"], found["name"])

    def command(self, *arguments: object) -> Any:
        """What any command prints with `--json`, as in `command("match", "champion", "pubeval")`."""
        return execute(self.program, [str(argument) for argument in arguments]).checked()

    def close(self) -> None:
        """Ends the child that serves games and networks. Another starts if they are used again."""
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Lab({str(self.program)!r})"

    def _game(self, facts: dict[str, Any]) -> Game:
        return Game(facts["name"], tuple(facts["sides"]), self._server)


def load(
    folder: AnyPath, *, metric: str | None = None, baseline: str | None = None, all: bool = False
) -> Study:
    """`Lab.load` with tdlab's own program."""
    return Lab().load(folder, metric=metric, baseline=baseline, all=all)


def flags(**options: object) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items() if value is not None]
