import textwrap

import pytest
from harness import write

from grader.grading import catalog
from grader.grading.grade import grade
from grader.model.submission import Submission


@pytest.fixture
def suite_of(tmp_path, sandbox):
    """The suite of an exercise.yaml that is given without its first lines."""

    def build(text, reference=None, **files):
        start = "format: 1\n" + ("reference: reference.py\n" if reference else "")
        files = {f"{name}.py": source for name, source in files.items()}
        files |= {"exercise.yaml": start + textwrap.dedent(text), "reference.py": reference or ""}
        return catalog.load(write(tmp_path / "oefening", files), sandbox)

    return build


@pytest.fixture
def graded(sandbox):
    def run(suite, source, modules=None, **options):
        submission = Submission("student.py", textwrap.dedent(source).lstrip("\n").encode(), modules or {})
        return grade(suite, submission, sandbox, **{"hints": False, **options})

    return run
