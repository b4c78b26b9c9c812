"""Each tool on a folder of programs, as a process of its own: a score for each pair, and the pairs that it flags."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# Through its library, so that it need not draw its report. Its own threshold is 0.33, on either side.
COPYDETECT = """
import json, pathlib, sys
from copydetect import CopyDetector
detector = CopyDetector(test_dirs=[sys.argv[1]], extensions=["py"], silent=True, autoopen=False)
detector.run()
ids = [pathlib.Path(file).stem for file in detector.test_files]
table = detector.similarity_matrix.max(axis=2)
print(json.dumps([(ids[a], ids[b], max(table[a, b], table[b, a], 0)) for a in range(len(ids)) for b in range(a)]))
"""
DOLOS_FLAGS_AT = 0.75
DOLOS_TUNED = {"kgramLength": 12, "kgramsInWindow": 4, "maxFingerprintPercentage": 0.2}


class Answer(NamedTuple):
    scores: dict[frozenset[str], float]
    flagged: set[frozenset[str]]
    seconds: float
    """Of CPU."""
    clock: float
    megabytes: float


def _run(command):
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        process = subprocess.Popen(list(map(str, command)), stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        clock = time.monotonic() - started
        if status:
            raise SystemExit(f"{command[0]} failed")
        output.seek(0)
        return output.read(), (usage.ru_utime + usage.ru_stime, clock, usage.ru_maxrss / 1000)


def grader(folder):
    with tempfile.TemporaryDirectory() as output:
        _, cost = _run([sys.executable, "-m", "grader", "similar", folder, "-o", output])
        rows = list(csv.DictReader(Path(output, "pairs.csv").read_text("utf-8").splitlines()))
    pairs = [frozenset((row["left"], row["right"])) for row in rows]
    flagged = {pair for pair, row in zip(pairs, rows, strict=True) if row["stands_out"] == "yes"}
    return Answer({pair: float(row["score"]) for pair, row in zip(pairs, rows, strict=True)}, flagged, *cost)


def _peer(command, threshold):
    output, cost = _run(command)
    scores = {frozenset((left, right)): score or 0 for left, right, score in json.loads(output)}
    return Answer(scores, {pair for pair, score in scores.items() if score >= threshold}, *cost)


def copydetect(python, folder):
    return _peer([python, "-c", COPYDETECT, folder], 0.33)


def dolos(installed, options, folder):
    script = Path(__file__).with_name("dolos.mjs")
    return _peer(["node", script, installed, json.dumps(options), *sorted(folder.iterdir())], DOLOS_FLAGS_AT)
