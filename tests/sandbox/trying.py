"""Short ways to run code in a real sandbox."""

import os
import textwrap
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from grader.model.trial import Program, Step, Trial
from grader.model.values import show
from grader.sandbox import Sandbox


def program(source="", **fields):
    return Program(textwrap.dedent(source).lstrip("\n"), **fields)


def trial(*steps, **fields):
    return Trial(tuple(step if isinstance(step, Step) else Step(step) for step in steps), **fields)


def run_all(session, trials, seconds=5.0):
    results = []
    while len(results) < len(trials):
        results += session.run(trials[len(results) :], seconds)
    return results


def observe(sandbox, source, *calls, seconds=5.0, **fields):
    """The last observation of each call, each in a trial of its own."""
    trials = [call if isinstance(call, Trial) else trial(call) for call in calls]
    with sandbox.open(program(source, **fields)) as session:
        return [seen[-1] for seen in run_all(session, trials, seconds)]


def outcome(seen):
    """The stop, else the exception's type, else the value as Python writes it."""
    return seen.stop or (seen.raised.type if seen.raised else show(seen.value))


def outcomes(sandbox, source, *calls, **options):
    return [outcome(seen) for seen in observe(sandbox, source, *calls, **options)]


@contextmanager
def configured(choices, *arguments, **options):
    with mock.patch.dict(os.environ, GRADER_SANDBOX=choices):
        sandbox = Sandbox(*arguments, **options)
    with sandbox:
        yield sandbox


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()
