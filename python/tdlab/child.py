"""Starting the program as a child process."""

import importlib.metadata
import os
import shutil
import signal
import subprocess
import weakref
from pathlib import Path
from typing import IO

from .errors import Error, InputError

AnyPath = str | os.PathLike[str]
MARK = b"\x1e"
"""Begins what the program writes for this package, and not for a person."""


def find_program(given: AnyPath | None) -> Path:
    """The program at a path or on the PATH, or else the one that came with this package."""
    if given is None:
        packages = importlib.metadata.distributions(name="tdlab")
        scripts = (file for it in packages for file in it.files or [] if ".." in file.parts)
        given = next(
            (os.path.realpath(str(file.locate())) for file in scripts if file.stem == "tdlab"), "tdlab"
        )
        found = shutil.which(given)
    else:
        found = shutil.which(Path(given).expanduser().absolute()) or shutil.which(given)
    if found is None:
        raise InputError(f"there is no program {given}")
    return Path(found).absolute()


def start(
    program: Path, arguments: list[str], stdout: int | IO[bytes], stderr: int | None
) -> subprocess.Popen[bytes]:
    """The child stops when its standard input ends, which it does however this process dies.

    It has a session of its own, so that Ctrl-C reaches this process alone.
    """
    command = [str(program), "--driven", "--json", *arguments]
    try:
        child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, start_new_session=True
        )
    except OSError as cause:
        raise Error(f"cannot start {program}: {cause.strerror}") from None
    CHILDREN.add(child)
    return child


def death(program: Path, status: int) -> Error:
    """For a child that has ended without saying why."""
    if status < 0:
        return Error(f"{program} died of signal {-status} ({signal.strsignal(-status)})")
    return Error(f"{program} ended with status {status}, and gave no answer")


def let_go_of_children() -> None:
    """A forked process that held their standard input open would keep them alive."""
    with open(os.devnull, "wb") as nowhere:
        for child in CHILDREN:
            if child.stdin and not child.stdin.closed:
                os.dup2(nowhere.fileno(), child.stdin.fileno(), inheritable=False)


CHILDREN: weakref.WeakSet[subprocess.Popen[bytes]] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=let_go_of_children)
