"""Runs tdlab's experiments, loads them as pandas frames, and plays with their networks.

Start with `Lab`. Every rule and statistic is the program's own: this package only asks it.
"""

from .errors import Error, InputError
from .games import Game, Position
from .lab import Lab, load
from .networks import Choice, Network
from .study import Run, Study

__all__ = ["Choice", "Error", "Game", "InputError", "Lab", "Network", "Position", "Run", "Study", "load"]
