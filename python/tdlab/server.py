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
    """Starts its child when first asked, and again after that has died or this process has forked."""

    def __init__(self, program: Path) -> None:
        self.program = program
        self.lock = threading.Lock()
        self.connection: Connection | None = None

    def __reduce__(self) -> tuple[type["Server"], tuple[Path]]:
        return Server, (self.program,)

    def ask(self, game: str | None, question: str, **details: Any) -> Any:
        request = {"folder": os.getcwd(), "game": game, "question": {"ask": question, **details}}
        with self.lock:
            if self.connection is None or self.connection.owner != os.getpid():
                self.connection = Connection(self.program)
            reply = self.connection.exchange(request)
            if reply is None:
                dead, self.connection = self.connection, None
                dead.close()
                raise death(self.program, dead.child.wait())
        if "error" in reply:
            raise (InputError if reply["is_bad_input"] else Error)(reply["error"])
        return reply["answer"]

    def close(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            connection.close()


class Connection:
    def __init__(self, program: Path) -> None:
        self.child = start(program, ["serve"], subprocess.PIPE, None)
        self.owner = os.getpid()
        self.asked = self.answered = 0
        self.close = weakref.finalize(self, end, self.child, self.owner)

    def exchange(self, request: dict[str, Any]) -> Any:
        """The reply, or None if the child has died."""
        assert self.child.stdin and self.child.stdout
        # Bytes that are not Unicode would spoil the whole line, and so get no reply.
        line = json.dumps({"number": self.asked + 1, **request}, ensure_ascii=False).encode(errors="replace")
        was_interrupted = self.answered < self.asked
        self.asked += 1
        try:
            # The first line break ends any request that an interrupt has cut short.
            self.child.stdin.write(b"\n" + line + b"\n")
            self.child.stdin.flush()
        except BrokenPipeError:
            return None
        for line in self.child.stdout:
            printed, mark, reply = line.partition(MARK + b"%d " % self.asked)
            if printed and not was_interrupted:
                # It comes from a lab's own code.
                sys.stderr.write(printed.decode(errors="replace"))
            if mark and reply.endswith(b"\n"):
                self.answered = self.asked
                return json.loads(reply)
        return None


def end(child: subprocess.Popen[bytes], owner: int) -> None:
    """The child has nothing to save. A forked process leaves it to the one that started it."""
    if owner == os.getpid():
        with contextlib.suppress(BrokenPipeError), child:
            child.kill()
