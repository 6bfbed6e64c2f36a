"""What running a command costs: setting up a trial's copy, and recording run-time evidence."""

from __future__ import annotations

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.bugs_cases import RUN_SECONDS, Bug, load_bugs, prepare
from stackmend.trial import Command, Trial, record
from stackmend.workspace import Workspace

FILES = 5_000
PACKAGES = 1_000
FILES_A_PACKAGE = 40
REPEATS = 5


async def main() -> None:
    print("| | median | worst |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        _lay_out(root)
        times = [await _set_up(root) for _ in range(REPEATS)]
    title = f"a trial's set-up: {FILES:,} files beside {PACKAGES * FILES_A_PACKAGE:,} dependencies'"
    print(f"| {title} | {statistics.median(times):.2f} s | {max(times):.2f} s |", flush=True)
    ratios = [await _overhead(bug) for bug in load_bugs()]
    title = f"a recorded run over a plain one, {len(ratios)} bugs"
    print(f"| {title} | {statistics.median(ratios):.2f}x | {max(ratios):.2f}x |")


def _lay_out(root: Path) -> None:
    sources = (f"src/{n // 50}/{n}.js" for n in range(FILES))
    dependencies = (
        f"node_modules/p{n // FILES_A_PACKAGE}/{n}.js" for n in range(PACKAGES * FILES_A_PACKAGE)
    )
    for path in (*sources, *dependencies):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("exports.twice = (n) => 2 * n;\n" * 100)


async def _set_up(root: Path) -> float:
    """From nothing to the end of a command that does nothing."""
    start = time.perf_counter()
    async with Trial(Workspace(root), Command("exit 0", root), (), RUN_SECONDS) as trial:
        assert (await trial.reproduce()).verdict == "not-reproduced"
        return time.perf_counter() - start


async def _overhead(bug: Bug) -> float:
    """Both runs are stackmend's. The recorded one includes making evidence of its reports."""
    root = prepare(bug)
    command = Command(" ".join(bug.command), root, bug.command, env=os.environ)

    async def seconds(evidence: bool) -> float:
        start = time.perf_counter()
        done = await record(command, Workspace(root), RUN_SECONDS, evidence=evidence)
        assert done.exit_code and bool(done.evidence) == evidence, bug.name
        return time.perf_counter() - start

    # In pairs, so that a slow spell of the machine falls on both.
    return statistics.median([await seconds(True) / await seconds(False) for _ in range(REPEATS)])


if __name__ == "__main__":
    asyncio.run(main())
