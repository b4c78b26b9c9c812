"""Follows a wrong result back to the step that made it so. That shows where to look; it does not prove a mistake."""

import ast
import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from grader.code.nodes import blocks, called, each, mutations
from grader.diagnose import steps, trees
from grader.diagnose.evidence import Evidence
from grader.diagnose.sentences import Sentence, describe
from grader.diagnose.steps import Executed
from grader.model.result import Finding
from grader.model.values import CONTAINERS, Tree

ONLY_SYMPTOMS = (
    "wrong-value",
    "wrong-order",
    "wrong-branch",
    "wrong-length",
    "missing-item",
    "extra-item",
    "duplicates",
    "edge-case",
    "off-by-one",
    "one-sided",
    "constant-result",
    "returns-input",
)
"""The codes that say how a result differs, and nothing of why."""
_CONVERSIONS = ("list", "tuple", "join", "sorted")


def traced_back(finding: Finding, evidence: Evidence) -> Finding | None:
    """A finding that only says how the result differs, with the steps that led to that."""
    sentences = [describe(evidence.code, evidence.executed, index) for index in origin(finding, evidence)]
    sentences = [sentence for sentence in sentences if sentence["does"] != "other"]
    if not sentences or (len(sentences) == 1 and _repeats_the_result(sentences[0], evidence)):
        return None
    return replace(finding, line=sentences[0]["line"], fields={**finding.fields, "steps": sentences})


def _repeats_the_result(sentence: Sentence, evidence: Evidence) -> bool:
    """A `return` that no test chose says nothing new, unless it works a plain answer out from values that it shows."""
    is_collection = trees.kind(evidence.example.actual) in CONTAINERS
    return sentence["does"] == "return" and (is_collection or not sentence["values"])


def origin(finding: Finding, evidence: Evidence) -> list[int]:
    """Indexes in `evidence.executed`: the step that matters, after the test that let it run."""
    if not evidence.executed or finding.cause in ("set", "sorted", "checker"):
        return []
    if (finding.code, finding.cause) == ("missing-exception", "default"):
        return _skipping_raise(evidence)
    if evidence.symptom == "text" and (finding.code in ONLY_SYMPTOMS or finding.cause == "extra"):
        return _printing(evidence, finding)
    if evidence.symptom != "value" or finding.code not in ONLY_SYMPTOMS:
        return []
    if (finding.code == "wrong-length" or finding.cause in ("last", "first")) and (loop := _building_loop(evidence)):
        return loop
    index = _returning(evidence)
    return [] if index is None else _after_its_test(evidence, index)


def _after_its_test(evidence: Evidence, index: int) -> list[int]:
    """A test that lets a whole stretch of work run is hardly what chose this one step."""
    done = evidence.executed
    is_chosen = done[index].outcome is None and len(evidence.code.block(done[index].statement)) <= 2
    test = steps.guard(evidence.code, done, index) if is_chosen else None
    return [index] if test is None else [test, index]


def _skipping_raise(evidence: Evidence) -> list[int]:
    """The one test in the last call that kept a `raise` from running."""
    done = evidence.executed
    last_call = [len(done) - 1, *steps.same_call_before(done, len(done) - 1)]
    tests = [
        index
        for index in last_call
        if isinstance(choice := done[index].statement, ast.If)
        and not done[index].outcome
        and each(ast.Raise, choice.body)
    ]
    return tests if len(tests) == 1 else []


def _building_loop(evidence: Evidence) -> list[int]:
    """The start of the one loop that adds an item to the result in every round."""
    name = result_variable(evidence) or ""
    loops = {
        step.statement: index
        for index, step in reversed(list(enumerate(evidence.executed)))
        if isinstance(step.statement, ast.For)
        and updates([inner for inner in step.statement.body if not blocks(inner)], name)
    }
    return list(loops.values()) if len(loops) == 1 else []


def result_variable(evidence: Evidence) -> str | None:
    """The variable that the example returns, as it is or converted."""
    last = evidence.executed[-1] if evidence.executed else None
    if not last or not isinstance(last.statement, ast.Return) or last.row.returned is None or last.row.depth > 1:
        return None
    node = last.statement.value
    if isinstance(node, ast.Call) and called(node) in _CONVERSIONS and len(node.args) == 1:
        node = node.args[0]
    return node.id if isinstance(node, ast.Name) and node.id in last.before else None


def _returning(evidence: Evidence) -> int | None:
    done = evidence.executed
    last = len(done) - 1
    if not isinstance(done[last].statement, ast.Return) or done[last].row.depth > 1 or done[last].row.returned is None:
        return None
    name = result_variable(evidence)
    history = [i for i in reversed(list(steps.same_call_before(done, last))) if name in done[i].changes]
    if not name or not history:
        return last
    if len(history) == 1 and len(changes := updates(evidence.code.scope_at(done[last].line).body, name)) > 1:
        return _keeping_from(evidence, changes)
    wanted = trees.sequence(evidence.example.wanted)
    states = [trees.sequence(trees.from_text(done[index].row.variables[name])) for index in history]
    if wanted is None or None in states:
        index = history[-1]
    elif (
        evidence.example.comparison.order != "same" or called(getattr(done[last].statement, "value", None)) == "sorted"
    ):
        surplus = (i for i, state in zip(history, states, strict=True) if trees.without(state or [], wanted))
        index = next(surplus, history[-1]) if not states[0] else history[-1]
    else:
        index = _spoiling(evidence, name, history, [trees.keys(state or []) for state in states], wanted)
    return last if done[index].is_call or isinstance(done[index].statement, ast.For) else index


def _keeping_from(evidence: Evidence, changes: list[ast.expr]) -> int | None:
    """The result still has its first value. That is hardly the mistake; what kept the changes from running may be."""
    around: dict[ast.AST, int] = {
        outer: depth
        for change in changes
        if not evidence.times(change)
        for depth, outer in enumerate(evidence.code.around_in_scope(change))
    }
    tests = [
        (around[step.statement], index)
        for index, step in enumerate(evidence.executed)
        if step.statement in around and step.outcome is not None
    ]
    return min(tests)[1] if tests else None


def _spoiling(evidence: Evidence, name: str, history: list[int], states: list[list[str]], items: list[Tree]) -> int:
    """The step after which a list that is built up, thinned out or rearranged could no longer become right."""
    wanted, final = trees.keys(items), states[-1]
    place = next((i for i, pair in enumerate(zip(final, wanted, strict=False)) if pair[0] != pair[1]), None)
    place = min(len(final), len(wanted)) if place is None else place

    def first_where(spoilt: Callable[[list[str]], bool]) -> int | None:
        return next((index for index, state in zip(history, states, strict=True) if spoilt(state)), None)

    if len(states[0]) > len(final) and trees.holds_in_order(states[0], wanted):
        return first_where(lambda state: not trees.holds_in_order(state, wanted)) or history[-1]
    lost = place < len(wanted) and wanted[place] not in final
    if lost and (skipped := next(_tests_that_skip(evidence, name, items[place]), None)):
        return skipped
    wrong = final[: place + 1]
    return first_where(lambda state: state[: place + 1] == wrong) or history[-1]


def _tests_that_skip(evidence: Evidence, name: str, item: Tree) -> Iterator[int]:
    """The tests that looked at this item, and kept it from being added to the variable."""
    for index, step in enumerate(evidence.executed):
        choice = step.statement
        if isinstance(choice, ast.If) and step.outcome is not None:
            skipped, taken = (choice.orelse, choice.body) if step.outcome else (choice.body, choice.orelse)
            operands = [node for node in ast.walk(choice.test) if isinstance(node, ast.Name | ast.Subscript)]
            if updates(skipped, name) and not updates(taken, name) and any(step.value(n) == item for n in operands):
                yield index


def updates(block: list[ast.stmt], name: str) -> list[ast.expr]:
    """Where the block gives the variable a value, or changes what it holds."""
    assigned = [node for node in each(ast.Name, block) if node.id == name and isinstance(node.ctx, ast.Store)]
    return [*assigned, *mutations(block, name)]


def _printing(evidence: Evidence, finding: Finding) -> list[int]:
    """For the first wrong line: the test that chose another answer, where its number came from, or its `print`."""
    done = evidence.executed
    prints = [index for index, step in enumerate(done) if step.printed is not None]
    actual, wanted = evidence.seen.output.splitlines(), (evidence.example.expected.output or "").splitlines()
    if not actual or [done[index].printed for index in prints[-len(actual) :]] != actual:
        return []
    lines = zip(prints[-len(actual) :], actual, [*wanted, ""], strict=False)
    for index, ours, theirs in lines:
        if ours.strip() != theirs.strip():
            if finding.cause == "extra":
                return _after_its_test(evidence, index)
            if finding.code == "wrong-branch":
                return _after_its_test(evidence, index)[:1]
            same_words = re.sub(r"[-\d.]+", "", ours) == re.sub(r"[-\d.]+", "", theirs)
            return [_source_of_value(done, index) if same_words else index]
    return []


def _source_of_value(done: list[Executed], index: int) -> int:
    """The step that computed the one variable that this step uses. Else this step itself."""
    names = {node.id for node in each(ast.Name, done[index].statement)} & set(done[index].before)
    earlier = (i for i in steps.same_call_before(done, index) if names & set(done[i].changes))
    made = next(earlier, index) if len(names) == 1 else index
    is_given = done[made].is_call or "input" in map(called, ast.walk(done[made].statement))
    return index if is_given or isinstance(done[made].statement, ast.For) else made
