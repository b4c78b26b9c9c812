"""Whether the Python that runs students' code has the libraries that an exercise needs."""

from grader.model.errors import Problem
from grader.model.suite import Suite
from grader.model.trial import Program, Step, Trial
from grader.runner.wire import IMPORT_SECONDS
from grader.sandbox import Sandbox


def missing_libraries(suite: Suite, sandbox: Sandbox, file: str, *, load: bool = False) -> list[Problem]:
    """Looks for them, which is quick. With `load` it imports them, under the exercise's limit on memory."""
    if not suite.libraries:
        return []
    probe = "import {0}" if load else "from importlib.util import find_spec; assert find_spec({0!r})"
    problems = []
    with sandbox.open(Program("", limits=suite.limits)) as session:
        for name in suite.libraries:
            [(seen,)] = session.run([Trial((Step(probe.format(name)),))], 3 * IMPORT_SECONDS)
            if seen.value is not None:
                continue
            if seen.stop == "memory-limit":
                message = f"the library `{name}` does not fit in the memory; raise `limits.memory_mb`"
            else:
                reason = f" ({seen.raised.message:.200})" if load and seen.raised else ""
                message = (
                    f"the exercise needs the library `{name}`, and {sandbox.python} cannot import it{reason}; "
                    "install it there, or choose another Python with --python"
                )
            problems.append(Problem(file, None, message))
    return problems
