import os
import textwrap

import pytest
from harness import write
from hypothesis import HealthCheck, settings

from grader.exercise import catalogue
from grader.grading.grade import grade
from grader.model.submission import Submission
from grader.sandbox import Sandbox

# Seeded and quick. FUZZ=20000 runs that many fresh examples for each property instead.
FUZZ = int(os.environ.get("FUZZ", "0"))
settings.register_profile(
    "grader",
    max_examples=FUZZ or 60,
    derandomize=not FUZZ,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("grader")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """One suite cache for the whole run, shared by its workers, and never the user's."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_CACHE", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"))
        yield


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def suite_of(tmp_path, sandbox):
    """The suite of an exercise.yaml that is given without its first lines."""

    def build(text, reference=None, **files):
        start = "format: 1\n" + ("reference: reference.py\n" if reference else "")
        files = {f"{name}.py": source for name, source in files.items()}
        files |= {"exercise.yaml": start + textwrap.dedent(text), "reference.py": reference or ""}
        return catalogue.load(write(tmp_path / "oefening", files), sandbox)

    return build


@pytest.fixture
def graded(sandbox):
    def run(suite, source, modules=None, **options):
        submission = Submission("student.py", textwrap.dedent(source).lstrip("\n").encode(), modules or {})
        return grade(suite, submission, sandbox, **{"hints": False, **options})

    return run
