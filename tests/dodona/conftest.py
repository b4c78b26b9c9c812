import itertools
import json
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from harness import write

from grader.dodona import convert
from grader.dodona.source import Activity
from grader.exercise import loader
from grader.exercise.build import build
from grader.grading.grade import grade
from grader.model.submission import Submission


@dataclass
class Imported:
    folder: Path
    outcome: convert.ImportOutcome
    sandbox: object

    @property
    def document(self):
        return yaml.safe_load((self.folder / "exercise.yaml").read_text("utf-8"))

    def grade(self, source):
        suite = build(loader.load(self.folder), self.sandbox)
        return grade(suite, Submission("student.py", source.encode()), self.sandbox, hints=False)

    def accepts(self, source):
        result = self.grade(source)
        assert result.status != "not-graded", result.findings
        return result.status == "passed"


@pytest.fixture
def imported(tmp_path, sandbox):
    """Imports the exercise with these files. Unless told otherwise, nothing may be lost on the way."""
    numbers = itertools.count()

    def run(files, *, whole=True, **config):
        base = tmp_path.resolve() / str(next(numbers))
        source = write(base / "source", {"config.json": json.dumps(config), **files})
        outcome = convert.convert(Activity(source, source), base / "oefening", sandbox)
        assert not whole or (outcome.status == "imported" and not outcome.losses), outcome
        return Imported(base / "oefening", outcome, sandbox)

    return run
