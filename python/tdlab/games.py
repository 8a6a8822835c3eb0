"""Games and their positions."""

import operator
import os
from dataclasses import dataclass, field
from typing import Any

from .child import AnyPath
from .errors import InputError
from .server import Server


@dataclass(frozen=True)
class Position:
    """It draws itself in a notebook, and prints as a diagram.

    Two are equal if the same moves have led to them from the same start.
    """

    game: "Game"
    _path: str
    """A line for where it starts, and a line for each move or event since."""
    side: int | None
    """Who moves or rolls: 0 for the first of the game's `sides`, 1 for the second, None at the end."""
    is_chance: bool
    """Whether chance acts next, as when dice are to be rolled."""
    result: int | None
    """The first side's points, once the game is over."""

    @property
    def is_over(self) -> bool:
        return self.result is not None

    @property
    def history(self) -> list[str]:
        """The moves and events since the start, or since an ID or a FEN."""
        return self._path.split("\n")[1:]

    def __repr__(self) -> str:
        steps = ", ".join(self._path.split("\n")).removeprefix(", ")
        return f"<{self.game.name} position: {steps or 'the start'}>"

    def __str__(self) -> str:
        return str(self.game._ask("diagram", path=self._path))

    def svg(self) -> str:
        return str(self.game._ask("picture", path=self._path))

    def _repr_svg_(self) -> str:
        # The picture has no size of its own, and would fill the page.
        return self.svg().replace("<svg ", '<svg width="420" ', 1)


@dataclass(frozen=True)
class Game:
    """The rules. Wherever a position is asked for, its text will do, as in `Game.position`."""

    name: str
    sides: tuple[str, str]
    _server: Server = field(repr=False, compare=False)

    def start(self) -> Position:
        return self.position("")

    def position(self, text: str) -> Position:
        """Reads the moves from the start, with commas between them, or a Position ID, an XGID or a FEN."""
        return self._described(self._ask("position", path=self._path_of(text)))

    def moves(self, position: Position | str) -> list[str]:
        """The legal moves or, where chance acts, its events."""
        return list(self._ask("moves", path=self._path_of(position)))

    def chances(self, position: Position | str) -> dict[str, float]:
        """The probability of each event, where chance acts. They may differ: a double is rarer than 31."""
        chances: dict[str, float] = {}
        for event, probability in self._ask("chances", path=self._path_of(position)):
            chances[event] = chances.get(event, 0) + probability
        return chances

    def apply(self, position: Position | str, move: object) -> Position:
        """The position after a move or an event, which is given as text or as a network's `Choice`."""
        if isinstance(position, str):
            position = self.position(position)
        return self._described(self._ask("apply", path=self._path_of(position), step=str(move)))

    def play(self, first: AnyPath, second: AnyPath, seed: int = 1) -> list[Position]:
        """Every position of one game between two networks, or players as `tdlab match` names them."""
        players = [os.fspath(first), os.fspath(second)]
        played = self._ask("play", folder=os.getcwd(), players=players, seed=operator.index(seed))
        return [self._described(position) for position in played]

    def _ask(self, question: str, **details: Any) -> Any:
        return self._server.ask(self.name, question, **details)

    def _described(self, answer: dict[str, Any]) -> Position:
        return Position(self, answer["path"], answer["side"], answer["is_chance"], answer["result"])

    def _path_of(self, position: Position | str) -> str:
        if isinstance(position, str):
            return position.strip().replace("\n", " ")
        if not isinstance(position, Position):
            raise TypeError(f"expected a Position or its text, not {position!r}")
        if position.game.name != self.name:
            raise InputError(f"this position is of {position.game.name}, and not of {self.name}")
        return position._path
