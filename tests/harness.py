"""Runs the real command, as a user does."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GRADER = [sys.executable, "-P", "-m", "grader"]


def run(*arguments, cwd=None, stdin=None, env=None):
    """`grader ARGUMENTS`, with its output as text. No run may end in a traceback of ours."""
    done = subprocess.run(
        [*GRADER, *map(str, arguments)],
        cwd=cwd,
        input=stdin or "",
        env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=300,
    )
    assert "Traceback (most recent call last):\n  File" not in done.stderr, done.stderr
    return done


def write(folder, files):
    """Write {relative path: dedented text or bytes} and return the folder."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
    return Path(folder)


def check(folder, source, exercise, *options):
    """The JSON result of `grader check` on this source."""
    done = run("check", write(folder, {"student.py": source}) / "student.py", "-e", exercise, "-f", "json", *options)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def findings(result):
    return result["findings"] + [finding for part in result["parts"] for finding in part["findings"]]


def codes(result):
    return [finding["code"] for finding in findings(result)]
