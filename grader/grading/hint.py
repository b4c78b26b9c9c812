"""The third call: the line where a small edit is proved to mend a part."""

from msgspec.structs import replace

from grader.grading.explanation import explain_hints
from grader.grading.stage import Stage
from grader.model.result import remarks_last
from grader.sandbox import Sandbox


def hint(stage: Stage, sandbox: Sandbox) -> Stage:
    """Adds a `line-hint` to the parts for which one is found. Takes the explanation."""
    execution = stage.execution
    if execution is None or not execution.fails or not execution.suite.hints:
        return stage
    # Loaded only now, because a file that passes should not wait for the search.
    from grader.repair.hints.proof import line_hints

    attempts = {name: list(each) for name, each in execution.attempts.items()}
    hints = line_hints(execution.suite, execution.program, execution.loaded, attempts, sandbox)
    parts = tuple(
        replace(part, findings=remarks_last([*part.findings, hints[part.name]])) if part.name in hints else part
        for part in stage.result.parts
    )
    return explain_hints(Stage(replace(stage.result, parts=parts), execution), sandbox)
