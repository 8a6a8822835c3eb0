"""The way in: a program, and all that it can be asked."""

import os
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
        call carries on. A run that diverges only prints a warning, since the study's answer allows for it.
        """
        options = flags(out=out, device=device, jobs=jobs, metric=metric, baseline=baseline)
        options += assignments(overrides or {})
        with file_of(experiment, overrides or {}) as file:
            return Study(execute(self.program, ["run", "--data", *options, "--", str(file)], progress))

    def load(
        self, *folders: AnyPath, metric: str | None = None, baseline: str | None = None, all: bool = False
    ) -> Study:
        """The runs below one or more folders, finished or not. The options are those of `tdlab report`."""
        options = flags(metric=metric, baseline=baseline) + (["--all"] if all else [])
        return Study(self.command("report", "--data", *options, "--", *folders))

    def game(self, name: str = "backgammon") -> Game:
        facts = self._server.ask(name, "game")
        return Game(facts["name"], tuple(facts["sides"]), self._server)

    def network(self, name: AnyPath = "champion", game: Game | str | None = None) -> Network:
        """A checkpoint, a run's folder or `champion`, with any look-ahead for `rank`, such as `@2`.

        A file names its own game.
        """
        game = game.name if isinstance(game, Game) else game
        found = self._server.ask(game, "network", os.getcwd(), name=os.fspath(name))
        return Network(self.game(found["game"]), found["games"], found["settings"], found["name"])

    def command(self, *arguments: object) -> Any:
        """What any command prints with `--json`, as in `command("match", "champion", "pubeval")`."""
        words = [os.fspath(it) if isinstance(it, os.PathLike) else str(it) for it in arguments]
        return execute(self.program, words)

    def close(self) -> None:
        """Ends the child that serves games and networks. Another starts if they are used again."""
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Lab({str(self.program)!r})"


def load(
    *folders: AnyPath, metric: str | None = None, baseline: str | None = None, all: bool = False
) -> Study:
    """`Lab.load` with tdlab's own program."""
    return Lab().load(*folders, metric=metric, baseline=baseline, all=all)


def flags(**options: object) -> list[str]:
    return [f"--{name}={value}" for name, value in options.items() if value is not None]
