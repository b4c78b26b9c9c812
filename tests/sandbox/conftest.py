import pytest
from sandbox.trying import configured


@pytest.fixture(scope="session", params=["", "no-landlock,no-tmpfs", "portable"], ids=["full", "container", "portable"])
def any_sandbox(request):
    with configured(request.param) as sandbox:
        yield sandbox


@pytest.fixture(scope="session", params=["no-hook", "no-hook,no-tmpfs"], ids=["tmpfs", "no-tmpfs"])
def full_sandbox(request):
    with configured(request.param) as sandbox:
        if sandbox.isolation != "full":
            pytest.skip("this kernel lacks Landlock or seccomp")
        yield sandbox
