"""One command, in a child of its own."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NoReturn

from tqdm import tqdm

from .child import MARK, death, start
from .errors import Error, InputError

BAD_INPUT = 2
ERROR = "error: "


@dataclass(frozen=True)
class Outcome:
    """A command can both answer and fail, as `run` does if one run of many diverges."""

    answer: Any
    error: Error | None

    def checked(self) -> Any:
        if self.error:
            raise self.error
        return self.answer


def execute(program: Path, arguments: list[str], progress: bool = False) -> Outcome:
    """An interrupt has the child save its work and stop. A second one ends it at once."""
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
    try:
        answer = json.loads(last_line)
    except ValueError:
        answer = None
    if child.returncode == 0 and answer is not None:
        return Outcome(answer, None)
    if child.returncode < 0 or not complaint:
        return Outcome(None, death(program, child.returncode))
    return Outcome(answer, (InputError if child.returncode == BAD_INPUT else Error)(complaint))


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
