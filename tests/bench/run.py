"""Speed, as ratios within one run: `python tests/bench/run.py`. Linux only; needs two idle cores.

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
from pathlib import Path

import rivals

CORES = sorted(os.sched_getaffinity(0))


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

    def timed(self, command, *, right, cores=2, cwd=None, watch=False):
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
            while watch and process.poll() is None:
                if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                    self.peak_mb = int(peak[1]) / 1024
                time.sleep(0.02)
            process.wait()
            seconds = time.perf_counter() - started
            output.seek(0)
            text = output.read()
        if process.returncode or len(re.findall(right[0], text)) < right[1]:
            sys.exit(f"{command} did not pass the right solutions:\n{text[-2000:]}")
        return seconds

    def one_file(self, tool, exercise="ducci30", *, cached=True, start="", colour=False):
        [written] = self.fresh_class(1).iterdir()
        file = written.rename(written.with_name("ducci.py"))
        file.write_text(start + file.read_text(), encoding="utf-8")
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

    def whole_class(self, tool, size, cores, *, watch=False):
        files = self.fresh_class(size)
        out = self.folder / f"{files.name}-out"
        command, right = {
            "grader": ([self.tools["grader"], "batch", files, "-e", "ducci30", "-o", out, "-j", str(cores)], ("", 0)),
            "pedal": ([self.tools["pedal"], "grade", "pedal_script.py", files], (r", 1(\.0)?\n", size)),
            "floor": ([sys.executable, "-S", "floor.py", files], ("", 0)),
        }[tool]
        seconds = self.timed(command, right=right, cores=cores, watch=watch)
        if tool == "grader":
            lines = (out / "results.jsonl").read_text().splitlines()
            assert sum('"isolation":"full"' in line and '"failed"' not in line for line in lines) == size
            assert len(list(out.glob("students/*.html"))) == size
        return seconds


def medians(rounds, runs):
    timings = [[run() for run in runs.values()] for _ in range(rounds)]
    return dict(zip(runs, map(statistics.median, zip(*timings, strict=True)), strict=True))


def one_file(bench):
    runs = {tool: lambda tool=tool: bench.one_file(tool) for tool in ("grader", "pedal", "check50", "floor")}
    runs["grader, the bundled ducci"] = lambda: bench.one_file("grader", "ducci")
    runs["grader, in colour"] = lambda: bench.one_file("grader", colour=True)
    runs["grader, a file with an accent"] = lambda: bench.one_file("grader", start="# Zoë\n")
    first = medians(
        3,
        {
            "grader, empty cache": lambda: bench.one_file("grader", cached=False),
            "grader, the bundled ducci, empty cache": lambda: bench.one_file("grader", "ducci", cached=False),
        },
    )
    medians(1, runs)
    times = medians(15, runs) | first
    for name, seconds in times.items():
        print(f"one file, {name}: {seconds:.3f} s, {times['pedal'] / seconds:.2f} times Pedal's speed")


def whole_class(bench):
    bench.whole_class("grader", 2, 1)
    runs = {tool: lambda tool=tool: bench.whole_class(tool, 200, 1) for tool in ("grader", "pedal", "floor")}
    times = medians(5, runs | {"two cores": lambda: bench.whole_class("grader", 200, 2)})
    for name in runs:
        speed = times["pedal"] / times[name]
        print(f"200 files on one core, {name}: {times[name] * 5:.1f} ms a file, {speed:.1f} times Pedal's speed")
    print(f"200 files, two cores: {times['grader'] / times['two cores']:.2f} times one")
    runs = {cores: lambda cores=cores: bench.whole_class("grader", 1000, cores) for cores in (1, 2)}
    times = medians(3, runs | {"alone": lambda: spin(1), "together": lambda: spin(2)})
    print(f"1,000 files, two cores: {times[1] / times[2]:.2f} times one")
    print(f"plain arithmetic, two cores: {2 * times['alone'] / times['together']:.2f} times one")


def spin(count):
    """What this machine allows: virtual cores often share a real one."""
    started = time.perf_counter()
    command = [sys.executable, "-c", "sum(n * n % 7 for n in range(20_000_000))"]
    for process in [subprocess.Popen(command) for _ in range(count)]:
        process.wait()
    return time.perf_counter() - started


def growth(bench):
    bench.whole_class("grader", 2, 1)
    memory = {}

    def run(size):
        seconds = bench.whole_class("grader", size, 2, watch=True)
        memory[size] = bench.peak_mb
        return seconds

    small, large = medians(3, {size: lambda size=size: run(size) for size in (500, 5000)}).values()
    print(f"500 to 5,000 students: {small:.1f} s to {large:.1f} s, {large / small:.1f} times")
    print(f"500 to 5,000 students: {memory[500]:.0f} MB to {memory[5000]:.0f} MB in the main process")


def main():
    measures = {"file": one_file, "class": whole_class, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=measures)
    parser.add_argument("--tools", type=Path, help="keep the installed tools in this folder, for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), rivals.install((options.tools or Path(scratch, "tools")).absolute()))
        print(f"Python {platform.python_version()}, {platform.machine()}, {len(CORES)} cores")
        for name, measure in measures.items():
            if options.only in (None, name):
                measure(bench)


if __name__ == "__main__":
    main()
