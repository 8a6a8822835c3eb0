"""One command, in a child of its own."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO, Any, NoReturn

from tqdm import tqdm

from .child import MARK, death, start
from .errors import Error, InputError

BAD_INPUT = 2
ERROR = "error: "


def execute(program: Path, arguments: list[str], progress: bool = False) -> Any:
    """Gives its JSON. An interrupt has the child save its work and stop. A second one ends it at once."""
    with tempfile.TemporaryFile() as output:
        with start(program, arguments, output, subprocess.PIPE) as child:
            assert child.stderr
            try:
                complaint = follow(child.stderr, progress)
                child.wait()
            except BaseException:
                child.terminate()
                child.stderr.read()
                raise
            finally:
                child.kill()
                child.wait()
        output.seek(0)
        # A lab's own code may have printed before it.
        last_line = output.read().rstrip().rpartition(b"\n")[2]
    if child.returncode == 0 and last_line.startswith(b"{"):
        return json.loads(last_line)
    if child.returncode <= 0 or not complaint:
        raise death(program, child.returncode)
    raise (InputError if child.returncode == BAD_INPUT else Error)(complaint)


def follow(stderr: IO[bytes], progress: bool) -> str:
    """Shows a child's notes and progress until it ends, and gives its error message."""
    complaint = ""
    bar: tqdm[NoReturn] | None = None
    try:
        for line in stderr:
            words, mark, numbers = line.partition(MARK)
            text = words.decode(errors="replace")
            if complaint or text.startswith(ERROR):
                complaint += text
            elif text:
                tqdm.write(text.rstrip("\n"), file=sys.stderr)
            if mark and progress:
                bar = advanced(bar, *map(int, numbers.split()))
    finally:
        if bar is not None:
            bar.close()
    return complaint.removeprefix(ERROR).strip()


def advanced(bar: "tqdm[NoReturn] | None", games: int, goal: int) -> "tqdm[NoReturn]":
    """Each step of a tuning, and each round of seeds, begins a new bar."""
    if bar is None or bar.total != goal or games < bar.n:
        if bar is not None:
            bar.close()
        bar = tqdm(total=goal, initial=games, unit=" games", unit_scale=True, leave=False)
    bar.update(games - bar.n)
    return bar
