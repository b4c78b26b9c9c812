import os

import pytest
from hypothesis import HealthCheck, settings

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
    from grader.sandbox import Sandbox

    with Sandbox() as sandbox:
        yield sandbox
