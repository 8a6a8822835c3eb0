"""The long-lived child that answers questions about games and networks."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import weakref
from pathlib import Path
from typing import Any

from .child import MARK, death, start
from .errors import Error, InputError


class Server:
    """Starts its child when first asked, and again if that has gone."""

    def __init__(self, program: Path) -> None:
        self.program = program
        self.forget_child()
        SERVERS.add(self)

    def __reduce__(self) -> tuple[type["Server"], tuple[Path]]:
        return Server, (self.program,)

    def forget_child(self) -> None:
        self.lock = threading.Lock()
        self.connection: Connection | None = None

    def ask(self, game: str | None, question: str, folder: str | None = None, **details: Any) -> Any:
        """`folder` is where the question's relative paths start."""
        request = {"game": game, "folder": folder, "question": {"ask": question, **details}}
        line = json.dumps(request).encode() + b"\n"
        with self.lock:
            connection = self.connection = self.connection or Connection(self.program)
            try:
                reply = connection.exchange(line)
            except BaseException:
                # After an interrupt the child may be busy for hours, and it has nothing to save.
                self.close()
                raise
        if "error" in reply:
            raise (InputError if reply["is_bad_input"] else Error)(reply["error"])
        return reply["answer"]

    def close(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            connection.child.kill()
            connection.child.wait()


class Connection:
    """Its child ends when it is dropped."""

    def __init__(self, program: Path) -> None:
        self.program = program
        self.child = start(program, ["serve"], subprocess.PIPE, None)
        weakref.finalize(self, end, self.child, os.getpid())

    def exchange(self, request: bytes) -> Any:
        assert self.child.stdin and self.child.stdout
        with contextlib.suppress(BrokenPipeError):
            self.child.stdin.write(request)
            self.child.stdin.flush()
        for line in self.child.stdout:
            printed_by_a_lab, _, reply = line.partition(MARK)
            if printed_by_a_lab:
                sys.stderr.write(printed_by_a_lab.decode(errors="replace"))
            if reply.endswith(b"\n"):
                return json.loads(reply)
        raise death(self.program, self.child.wait())


def end(child: subprocess.Popen[bytes], owner: int) -> None:
    """A forked process leaves the child to the one that started it."""
    if owner == os.getpid():
        with contextlib.suppress(BrokenPipeError), child:
            child.kill()


def after_fork() -> None:
    for server in SERVERS:
        server.forget_child()


SERVERS: weakref.WeakSet[Server] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=after_fork)
