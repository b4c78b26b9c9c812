"""Speed, as ratios within one run: `python tests/bench/run.py`. Linux only; needs two idle cores, for 3 minutes.

The tools take turns, and each figure is the median of its rounds, in seconds on the wall.
"""

import argparse
import itertools
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import hangs
import rivals

CORES = sorted(os.sched_getaffinity(0))
LIMIT = 1
"""The seconds that the bundled ducci allows for one call."""


class Bench:
    def __init__(self, folder, tools):
        self.folder, self.tools = folder, tools
        self.numbers = itertools.count()
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        self.environment["GRADER_CACHE"] = str(folder / "cache")
        self.peak_mb = 0
        rivals.write_cases(folder)

    def fresh_class(self, size):
        numbers = list(itertools.islice(self.numbers, size))
        return rivals.write_class(self.folder / f"class{numbers[0]}", numbers)

    def timed(self, command, *, right, cores=2, cwd=None, exit_code=0):
        """`right` is a pattern and how often it must be in the output: a tool that fails is quick too."""
        with tempfile.TemporaryFile("w+") as output:
            started = time.perf_counter()
            process = subprocess.Popen(
                command,
                cwd=cwd or self.folder,
                env=self.environment,
                stdout=output,
                stderr=output,
                preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode, self.peak_mb = os.waitstatus_to_exitcode(status), usage.ru_maxrss / 1024
            seconds = time.perf_counter() - started
            output.seek(0)
            text = output.read()
        if process.returncode != exit_code or len(re.findall(right[0], text)) < right[1]:
            sys.exit(f"{command} did not give the expected result:\n{text[-2000:]}")
        return seconds

    def one_file(self, tool, exercise="ducci30", *, cached=True, colour=False):
        [written] = self.fresh_class(1).iterdir()
        file = written.rename(written.with_name("ducci.py"))
        if not cached:
            shutil.rmtree(self.folder / "cache", ignore_errors=True)
        command, right = {
            "grader": ([self.tools["grader"], "check", file, "-e", exercise], ("", 0)),
            "pedal": ([self.tools["pedal"], "feedback", "pedal_script.py", file], ("Great work", 1)),
            "check50": ([self.tools["check50"], "--dev", self.folder / "checks", "-o", "json"], ('"passed": true', 30)),
            "floor": ([sys.executable, "-S", "floor.py", file.parent], ("", 0)),
        }[tool]
        if colour:
            command = ["env", "FORCE_COLOR=1", *command]
        return self.timed(command, right=right, cwd=file.parent if tool == "check50" else None)

    def whole_class(self, tool, size, cores):
        files = self.fresh_class(size)
        out = self.folder / f"{files.name}-out"
        command, right = {
            "grader": ([self.tools["grader"], "batch", files, "-e", "ducci30", "-o", out, "-j", str(cores)], ("", 0)),
            "pedal": ([self.tools["pedal"], "grade", "pedal_script.py", files], (r", 1(\.0)?\n", size)),
            "floor": ([sys.executable, "-S", "floor.py", files], ("", 0)),
        }[tool]
        seconds = self.timed(command, right=right, cores=cores)
        if tool == "grader":
            lines = (out / "results.jsonl").read_text().splitlines()
            assert sum('"isolation":"full"' in line and '"failed"' not in line for line in lines) == size
            assert len(list(out.glob("students/*.html"))) == size
        return seconds

    def hanging_file(self, source, back_end):
        file = self.folder / "hangs.py"
        file.write_text(source)
        command = [
            "env",
            f"GRADER_SANDBOX={back_end}",
            self.tools["grader"],
            "check",
            file,
            "-e",
            "ducci",
            "-f",
            "json",
        ]
        return self.timed(command, right=('"code": "(time-limit|output-limit|depends-on)"', 3), exit_code=1)

    def mixed_class(self, size):
        """The seconds, and the megabytes of the largest process."""
        files = self.fresh_class(size)
        for file, (right, wrong) in zip(sorted(files.iterdir())[::10], itertools.cycle(rivals.MISTAKES)):
            file.write_text(file.read_text().replace(right, wrong))
        out = self.folder / f"{files.name}-out"
        seconds = self.timed(
            [self.tools["grader"], "batch", files, "-e", "ducci30", "-o", out, "-j", "2"], right=("", 0)
        )
        with (out / "results.jsonl").open() as lines:
            assert sum('"line-hint"' in line for line in lines) == size // 10
        return seconds, self.peak_mb


def medians(rounds, runs):
    timings = [[run() for run in runs.values()] for _ in range(rounds)]
    return dict(zip(runs, map(statistics.median, zip(*timings, strict=True)), strict=True))


def one_file(bench):
    runs = {tool: lambda tool=tool: bench.one_file(tool) for tool in ("grader", "pedal", "floor")}
    runs["grader, the bundled ducci"] = lambda: bench.one_file("grader", "ducci")
    runs["grader, in colour"] = lambda: bench.one_file("grader", colour=True)
    first = medians(
        3,
        {
            "check50": lambda: bench.one_file("check50"),
            "grader, empty cache": lambda: bench.one_file("grader", cached=False),
            "grader, the bundled ducci, empty cache": lambda: bench.one_file("grader", "ducci", cached=False),
        },
    )
    medians(1, runs)
    times = medians(11, runs) | first
    for name, seconds in times.items():
        print(f"one file, {name}: {seconds:.3f} s, {times['pedal'] / seconds:.2f} times Pedal's speed")


def whole_class(bench):
    bench.whole_class("grader", 2, 1)
    runs = {tool: lambda tool=tool: bench.whole_class(tool, 200, 1) for tool in ("grader", "pedal", "floor")}
    times = medians(3, runs | {"two cores": lambda: bench.whole_class("grader", 200, 2)})
    for name in runs:
        speed = times["pedal"] / times[name]
        print(f"200 files on one core, {name}: {times[name] * 5:.1f} ms a file, {speed:.1f} times Pedal's speed")
    print(f"200 files, two cores: {times['grader'] / times['two cores']:.2f} times one")
    one, two = (bench.whole_class("grader", 1000, cores) for cores in (1, 2))
    print(f"1,000 files, two cores: {one / two:.2f} times one")
    times = medians(3, {"alone": lambda: spin(1), "together": lambda: spin(2)})
    print(f"plain arithmetic, two cores: {2 * times['alone'] / times['together']:.2f} times one")


def spin(count):
    """What this machine allows: virtual cores often share a real one."""
    started = time.perf_counter()
    command = [sys.executable, "-c", "sum(n * n % 7 for n in range(10_000_000))"]
    for process in [subprocess.Popen(command) for _ in range(count)]:
        process.wait()
    return time.perf_counter() - started


def hanging(bench):
    bench.one_file("grader", "ducci")
    print(f"The limit for one call is {LIMIT} s. The times are those of a whole `check`, with hints.")
    for name, source in hangs.FILES.items():
        runs = {back_end: partial(bench.hanging_file, source, back_end) for back_end in ("", "portable")}
        linux, portable = medians(1 if name.startswith("no proof") else 3, runs).values()
        print(f"{name}: {linux / LIMIT:.2f} times the limit; portable back end {portable / LIMIT:.2f}")


def growth(bench):
    bench.whole_class("grader", 2, 1)
    (small, little), (large, much) = (bench.mixed_class(size) for size in (200, 2000))
    print(f"200 to 2,000 students, a tenth with hints: {small:.1f} s to {large:.1f} s, {large / small:.1f} times")
    print(f"200 to 2,000 students, the largest process: {little:.0f} MB to {much:.0f} MB, {much / little:.2f} times")


def main():
    measures = {"file": one_file, "class": whole_class, "hangs": hanging, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=measures, action="append")
    parser.add_argument("--tools", type=Path, help="keep the installed tools in this folder, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), rivals.install((options.tools or Path(scratch, "tools")).absolute()))
        print(f"Python {platform.python_version()}, {platform.machine()}, {len(CORES)} cores")
        for name, measure in measures.items():
            if name in (options.only or measures):
                measure(bench)
                sys.stdout.flush()


if __name__ == "__main__":
    main()
