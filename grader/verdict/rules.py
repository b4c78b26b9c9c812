"""`forbid` and `require`, decided from what the sandbox read in the file before any of it ran."""

import builtins
from collections.abc import Iterator

from grader.model.observation import Loaded, Use
from grader.model.result import Finding
from grader.model.suite import Part

Uses = dict[str, tuple[Use, ...]]


def broken(part: Part, loaded: Loaded) -> list[Finding]:
    root = "" if part.kind == "program" else loaded.found.get(part.name)
    if root is None or not (part.forbid or part.require):
        return []
    uses = loaded.outline.uses
    reached = _reached(uses, root)
    findings = []
    for rule in part.forbid:
        # A helper module's lines are not the file's, so a place in the file itself goes first.
        if places := sorted(_places(rule, uses, reached), key=lambda place: (":" in place[0], place[1])):
            owner, line = places[0]
            function = owner.replace(".<>", ".").replace(":", ".") or part.name
            fields = {"rule": rule, "function": function}
            findings.append(Finding("forbidden", None if ":" in owner else line, fields=fields))
    for rule in part.require:
        if not _is_met(rule, loaded, reached):
            fields = {"rule": rule, "function": root or part.name}
            findings.append(Finding("required", loaded.outline.definitions.get(root), fields=fields))
    return findings


def _is_met(rule: str, loaded: Loaded, reached: set[str]) -> bool:
    uses, own_name = loaded.outline.uses, loaded.found.get(rule, rule)
    if rule == "recursion":
        # A call that may be recursive is enough here, and not enough to break `forbid`.
        return any(_recursion(uses, reached, ("(", "?")))
    features = [rule, f"~{rule}"]
    is_other_name = rule.isidentifier() and not hasattr(builtins, rule)
    # A variable that is called `sum` is neither the built-in nor a function of the student's.
    if is_other_name or own_name in loaded.outline.definitions:
        features.append(f"@{own_name}")
    if is_other_name:
        features += [f".{rule}", *(f"@{owner}" for owner in reached if owner.endswith(f":{rule}"))]
    return any(any(_places(feature, uses, reached)) for feature in features)


def _called(uses: Uses, owner: str) -> list[str]:
    return [use.feature[1:] for use in uses.get(owner, ()) if use.feature.startswith("@")]


def _reached(uses: Uses, *roots: str) -> set[str]:
    reached, waiting = set(roots), list(roots)
    while waiting:
        for name in set(_called(uses, waiting.pop())) - reached:
            reached.add(name)
            waiting.append(name)
    return reached


def _places(rule: str, uses: Uses, reached: set[str]) -> Iterator[tuple[str, int]]:
    if rule == "recursion":
        yield from _recursion(uses, reached, ("(",))
        return
    features = ("for", "while") if rule == "loop" else (rule,)
    yield from (
        (owner, use.line) for owner in sorted(reached) for use in uses.get(owner, ()) if use.feature in features
    )


def _recursion(uses: Uses, reached: set[str], marks: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    calls = {owner: [use for use in uses.get(owner, ()) if use.feature.startswith(marks)] for owner in sorted(reached)}
    callees = {owner: {use.feature[1:] for use in found} & reached for owner, found in calls.items()}
    # Peel off the functions that call nothing that is left, and those that nothing calls: cycles remain.
    while loose := {o for o in callees if not callees[o]} | (set(callees) - set().union(*callees.values())):
        callees = {owner: names - loose for owner, names in callees.items() if owner not in loose}
    yield from ((owner, use.line) for owner in callees for use in calls[owner] if use.feature[1:] in callees[owner])
