"""An experiment's settings, written as the program reads them."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit

from .child import AnyPath
from .errors import InputError

Settings = Mapping[str, Any]


def plain(value: Any) -> Any:
    """In TOML's own types. A key whose value is None is left out."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): plain(own) for key, own in value.items() if own is not None}
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    raise InputError(f"{value!r} cannot be a setting's value")


def assignments(overrides: Settings) -> list[str]:
    """As options of `tdlab run`."""
    options = []
    for key, value in overrides.items():
        # Within an array, a table is written on one line.
        array = tomlkit.array()
        array.append(plain(value))
        options.append(f"--set={key}={array.as_string()[1:-1]}")
    return options


@contextmanager
def file_of(experiment: Settings | AnyPath, overrides: Settings) -> Iterator[AnyPath]:
    """A dictionary gets a passing file.

    Its stem is the experiment's name unless there is a `name`. That follows from the settings, so the
    same call finds its runs again, and no other call takes their folder.
    """
    if not isinstance(experiment, Mapping):
        yield experiment
        return
    settings = plain(experiment)
    digest = hashlib.sha256(json.dumps([settings, plain(overrides)], sort_keys=True).encode()).hexdigest()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"experiment-{digest[:10]}.toml")
        file.write_text(tomlkit.dumps(settings), encoding="utf-8")
        try:
            yield file
        except InputError as error:
            # Nobody has seen the file, so a place in it would mislead.
            raise InputError(re.sub(rf"{re.escape(str(file))}(, line \d+)?: ", "", str(error))) from None
