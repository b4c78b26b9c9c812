"""The call did not return: it ran out of time, memory or room to print, ended the process, or was blocked."""

import ast

from grader.code.nodes import Loop, called, each, spans, within
from grader.code.patch import patched
from grader.code.scopes import names_read, stores
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found, short
from grader.model.recording import Endless
from grader.model.result import Finding

MAYBE_SLOW = ("default", "loop", "recursion")
"""The causes that do not show that the code would never end."""
_LIMITS = ("time-limit", "memory-limit", "output-limit")


_OUTSIDE = {"input", "random", "time", "datetime", "next", "readline", "read"}
"""What can end a loop although its variables stay the same."""


def _running(evidence: Evidence) -> tuple[Endless, Loop] | None:
    """The loop that the tracer saw going round, if the real run was stopped inside it too."""
    endless = evidence.recorded.endless if evidence.recorded else None
    if not endless or evidence.seen.stop not in _LIMITS:
        return None
    loop = next((loop for loop in evidence.code.loops_at(endless.line) if loop.lineno == endless.line), None)
    if loop is None:
        return None
    elsewhere = evidence.line and evidence.code.function_at(evidence.line) is evidence.code.function_at(endless.line)
    return None if elsewhere and not spans(loop, evidence.line) else (endless, loop)


def _exits(loop: Loop) -> list[ast.AST]:
    inner = {node for other in within(loop.body) if isinstance(other, Loop) for node in each(ast.Break, other.body)}
    return [
        node for node in within(loop.body) if isinstance(node, ast.Break | ast.Return | ast.Raise) and node not in inner
    ]


def _forever(loop: Loop) -> bool:
    return isinstance(loop, ast.While) and isinstance(loop.test, ast.Constant) and bool(loop.test.value)


def _needless_prints(evidence: Evidence) -> list[ast.Call]:
    """The calls of `print` on the line that was printing, in a case that asks for no output."""
    expected = evidence.example.expected
    if evidence.seen.stop != "output-limit" or expected.output or expected.session:
        return []
    return [node for node in evidence.code.at(ast.Call, evidence.line) if called(node) == "print"]


def without_prints(evidence: Evidence) -> str | None:
    """An experiment: if the example ends without the `print`, its loop is not endless."""
    code = evidence.code
    return next((patched(code.text, [code.replace(call, "None")]) for call in _needless_prints(evidence)), None)


def prints_too_much(evidence: Evidence) -> Finding | None:
    return found("output-limit", "print", evidence.line) if "without_prints" in evidence.experiments else None


def builds_to_count(evidence: Evidence) -> Finding | None:
    """`len(f(n))`, and the limit is reached inside `f`."""
    function, code = evidence.function, evidence.code
    busy = code.function_at(evidence.line)
    if evidence.seen.stop not in ("time-limit", "memory-limit") or not function or not busy or busy is function:
        return None
    if not any(run.seen.value and not run.mismatch for run in evidence.runs):
        return None
    made = {ast.unparse(node.targets[0]): node.value for node in each(ast.Assign, function)}
    for call in each(ast.Call, function):
        if called(call) == "len" and len(call.args) == 1:
            other = called(made.get(ast.unparse(call.args[0]), call.args[0]))
            if other and busy.name in {other, *code.graph.reach(other)}:
                return found(evidence.seen.stop, "builds", call.lineno, other=other)
    return None


def sleeps(evidence: Evidence) -> Finding | None:
    asleep = any(called(node) == "sleep" for node in evidence.code.at(ast.Call, evidence.line))
    return found("time-limit", "sleep", evidence.line) if evidence.seen.stop == "time-limit" and asleep else None


def no_way_out(evidence: Evidence) -> Finding | None:
    loops = evidence.code.loops_at(evidence.line) if evidence.seen.stop in _LIMITS else []
    if running := _running(evidence):
        loops = [running[1]]
    for loop in loops:
        if isinstance(loop, ast.While) and _forever(loop) and not _exits(loop):
            return found(str(evidence.seen.stop), "no-exit", loop.lineno, condition=evidence.quote(loop.test))
    return None


def condition_never_changes(evidence: Evidence) -> Finding | None:
    if not (running := _running(evidence)):
        return None
    endless, loop = running
    if not isinstance(loop, ast.While) or not endless.condition or set(endless.condition) != set(endless.unchanged):
        return None
    assigned = [node for name in endless.condition for node in stores(loop.body, name)]
    busy = [node.lineno for node in assigned if evidence.times(node) * 2 > evidence.times(loop)]
    # A slow search changes its condition only once it finds something.
    if not endless.repeats and evidence.seen.stop == "time-limit" and assigned:
        return None
    return found(
        str(evidence.seen.stop),
        "unchanged",
        loop.lineno,
        condition=evidence.quote(loop.test),
        values=[f"{name} = {short(text, 40)}" for name, text in endless.unchanged.items()][:3],
        update=min(busy, default=None),
        names=list(endless.unchanged)[:3],
        filled=isinstance(loop.test, ast.Name) and endless.unchanged.get(loop.test.id, "0")[0] in "[({'\"",
    )


def goes_in_circles(evidence: Evidence) -> Finding | None:
    running = _running(evidence)
    if not running or not running[0].repeats or evidence.seen.stop != "time-limit":
        return None
    loop = running[1]
    if _OUTSIDE & (names_read(loop) | {called(node) for node in ast.walk(loop)}):
        return None
    return found("time-limit", "repeats", loop.lineno)


def grows_while_looping(evidence: Evidence) -> Finding | None:
    if not (running := _running(evidence)):
        return None
    endless, loop = running
    if isinstance(loop, ast.For) and isinstance(loop.iter, ast.Name) and loop.iter.id in endless.growing:
        return found(str(evidence.seen.stop), "grows", loop.lineno, variable=loop.iter.id)
    return None


def still_looping(evidence: Evidence) -> Finding | None:
    if evidence.seen.stop not in _LIMITS:
        return None
    running = _running(evidence)
    loops = [running[1]] if running else evidence.code.loops_at(evidence.line)
    loop = next((loop for loop in loops if isinstance(loop, ast.While)), None)
    if loop is None:
        return None
    if evidence.seen.stop != "time-limit":
        return found(str(evidence.seen.stop), "loop", loop.lineno, condition=evidence.quote(loop.test))
    rising, falling = (running[0].growing[:1], running[0].shrinking[:1]) if running else ((), ())
    in_condition = running[0].condition if running and running[0].condition else (*rising, *falling)
    return found(
        "time-limit",
        "loop",
        loop.lineno,
        rising=next((name for name in rising if name in in_condition), None),
        falling=next((name for name in falling if name in in_condition), None),
    )


def many_calls(evidence: Evidence) -> Finding | None:
    function = evidence.code.function_at(evidence.line)
    if evidence.seen.stop != "time-limit" or not function or not evidence.recorded:
        return None
    again = [node for node in each(ast.Call, function) if called(node) == function.name]
    if sum(map(evidence.times, again)) < 1000:
        return None
    return found("time-limit", "recursion", again[0].lineno, name=function.name)


def reads_input(evidence: Evidence) -> Finding | None:
    if evidence.seen.stop != "input":
        return None
    return found("reads-input", "default" if evidence.example.source else "program", evidence.line)


def any_stop(evidence: Evidence) -> Finding | None:
    stop, raised = evidence.seen.stop, evidence.raised
    if stop == "time-limit":
        cut = 0 < evidence.example.attempt.seconds < evidence.part.seconds
        return found(stop, "default", evidence.line, seconds=None if cut else evidence.part.seconds)
    if stop == "memory-limit":
        return found(stop, "default", evidence.line, megabytes=evidence.work.suite.limits.memory_mb)
    if stop == "blocked":
        return found(
            stop, "default", evidence.line, error=short(f"{raised.type}: {raised.message}", 120) if raised else None
        )
    if stop == "crash":
        return found("exit", "crash", evidence.line)
    return found(stop, "default", evidence.line) if stop else None


RULES: tuple[Rule, ...] = (
    reads_input,
    prints_too_much,
    no_way_out,
    grows_while_looping,
    condition_never_changes,
    sleeps,
    goes_in_circles,
    builds_to_count,
    still_looping,
    many_calls,
    any_stop,
)
