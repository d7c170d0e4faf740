"""Time whole processes, each beside a baseline from the same run, and print a Markdown table."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import click

ROOT = Path(__file__).parents[1]

BRIEF = 1.5
"""A command that takes fewer CPU seconds runs twice, and the quicker run counts."""

# A child starts with its parent's peak memory, so a small process stands between.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    """Seconds on the clock and on all cores together, and the largest process's megabytes."""

    wall: float
    cpu: float
    megabytes: float


@dataclass(frozen=True)
class Row:
    """A command, or a function for a cost that takes several.

    A row without `work` to describe it is only a baseline. `after` names the row whose output this
    one reads. A `long` one runs only when it is asked for.
    """

    name: str
    work: str
    command: str | Callable[[Bench], Cost]
    baseline: str = "pandas"
    after: str = ""
    long: bool = False


class Bench:
    """Runs rows in a scratch folder, each once. `inputs` writes the files that commands name."""

    def __init__(
        self, folder: Path, rows: Sequence[Row], inputs: Mapping[str, Callable[[Path], object]]
    ) -> None:
        self.folder, self._inputs = folder, inputs
        self._rows, self._costs = {row.name: row for row in rows}, dict[str, Cost]()

    def cost(self, name: str) -> Cost:
        """That of a row."""
        if name not in self._costs:
            row = self._rows[name]
            if row.after:
                self.cost(row.after)
            if callable(row.command):
                self._costs[name] = row.command(self)
            else:
                first = self.run(row.command)
                self._costs[name] = (
                    min(first, self.run(row.command)) if first.cpu < BRIEF else first
                )
        return self._costs[name]

    def run(self, command: str, checkout: Path | None = None, **settings: str) -> Cost:
        """Run a command on this checkout's code, or inside another checkout."""
        words = shlex.split(command)
        for word in self._inputs.keys() & words:
            if not (self.folder / word).exists():
                self._inputs[word](self.folder / word)
        environment = os.environ | settings
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment["PYTHONPATH"] = str(checkout or ROOT)
        # A user has neither, and a limit on threads would hold the plain recipe to one core.
        for name in ("PYTHONDONTWRITEBYTECODE", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            environment.pop(name, None)
        metered = [sys.executable, "-c", METER, *words]
        done = subprocess.run(
            metered, cwd=checkout or self.folder, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            raise click.ClickException(f"`{command}` failed:\n{done.stderr}")
        return Cost(*map(float, done.stdout.split()))


def table_command(
    summary: str | None, rows: Sequence[Row], inputs: Mapping[str, Callable[[Path], object]]
) -> click.Command:
    """The command that prints these rows."""
    shown = [row for row in rows if row.work]
    names = ", ".join(row.name + " (long)" * row.long for row in shown)

    @click.command(help=summary, epilog=f"Rows: {names}.")
    @click.argument("patterns", nargs=-1, metavar="[ROW]...")
    @click.option("--cpu", is_flag=True, help="Take the ratios of CPU time, as on a busy machine.")
    def command(patterns: tuple[str, ...], cpu: bool) -> None:
        for pattern in patterns:
            if not any(fnmatch(row.name, pattern) for row in shown):
                raise click.UsageError(f"No row is named {pattern}. There are: {names}.")
        print("| Row | Work | Wall s | CPU s | MB | Ratio to the baseline |")
        print("|---|---|---|---|---|---|")
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(Path(folder), rows, inputs)
            for row in shown:
                if any(fnmatch(row.name, p) for p in patterns) or not (patterns or row.long):
                    _show(row, bench.cost(row.baseline), bench.cost(row.name), cpu=cpu)

    return command


def _show(row: Row, baseline: Cost, cost: Cost, *, cpu: bool) -> None:
    ours, theirs = (each.cpu if cpu else each.wall for each in (cost, baseline))
    ratio = f"{theirs / ours:.1f}x faster than" if ours < theirs else f"{ours / theirs:.1f}x"
    figures = f"{cost.wall:.1f} | {cost.cpu:.1f} | {cost.megabytes:.0f}"
    beside = f"{ratio} `{row.baseline}`, {theirs:.2f} s"
    print(f"| `{row.name}` | {row.work} | {figures} | {beside} |", flush=True)
