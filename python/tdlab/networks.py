"""Trained networks."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .games import Game, Position


class Choice(NamedTuple):
    move: str
    score: float
    """The points that the side to move expects after it. In chess, captures are followed first."""
    is_shallow: bool
    """Whether a search left it out, so that its score cannot be set beside the best one's."""

    def __str__(self) -> str:
        return self.move


@dataclass(frozen=True, eq=False)
class Network:
    """A checkpoint's weights, as they were when `Lab.network` loaded them."""

    game: Game
    games: int
    """How many it had trained for."""
    settings: dict[str, Any]
    """As under `[network]` in an experiment file."""
    _name: dict[str, str] = field(repr=False)

    def __fspath__(self) -> str:
        """Its name as a player, for `Game.play` and `Lab.command`, which read its file again."""
        player = self._name["player"]
        if self.game._ask("network", name=player)["name"] != self._name:
            raise InputError(f"{player} has changed since this network was loaded from it")
        return player

    def values(self, positions: Iterable[Position | str]) -> NDArray[np.float64]:
        """The points that the game's first side expects in each position, whoever is to move."""
        return self._estimates(positions, "points")

    def win_chances(self, positions: Iterable[Position | str]) -> NDArray[np.float64]:
        """The first side's chance of a win in each position, with a draw as a half."""
        return self._estimates(positions, "wins")

    def rank(self, position: Position | str) -> list[Choice]:
        """Every legal move, best first."""
        ranked = self.game._ask("rank", network=self._name, path=self.game._path_of(position))
        return [Choice(*choice) for choice in ranked]

    def tensors(self) -> dict[str, NDArray[np.float32]]:
        """Copies of the weights, under their names in the Burn module."""
        tensors = {}
        for tensor in self.game._ask("tensors", network=self._name):
            numbers = np.frombuffer(base64.b64decode(tensor["base64"]), "<f4")
            tensors[tensor["name"]] = numbers.astype(np.float32).reshape(tensor["dims"])
        return tensors

    def _estimates(self, positions: Iterable[Position | str], kind: str) -> NDArray[np.float64]:
        if isinstance(positions, Position | str):
            raise TypeError("expected a list of positions; write one as [position]")
        paths = [self.game._path_of(position) for position in positions]
        return np.array(self.game._ask("values", network=self._name, paths=paths)[kind], np.float64)
