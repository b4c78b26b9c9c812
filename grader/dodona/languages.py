"""One suite from its versions in several languages: names become aliases, and other words an alternative case."""

import io
import tokenize
from dataclasses import replace

from grader.dodona import snippets
from grader.dodona.draft import DodonaCase, DodonaExercise, DodonaStep

MAX_LANGUAGES = 8


def combine(versions: dict[str, list[DodonaCase]], draft: DodonaExercise) -> list[DodonaCase]:
    """The first version gives the names. Dutch, where there is a version in it, gives what the reports show."""
    base = next(iter(versions.values()))
    if len(versions.get("nl", base)) != len(base):
        base = versions["nl"]
    matching = {}
    for language, cases in versions.items():
        if len(cases) == len(base):
            matching[language] = cases
        else:
            other = f"the language `{language}`" if language else "the suite's own language"
            draft.lose(f"The suite has other cases for {other}. Those are left out.")
    order = sorted(matching, key=lambda language: language != "nl")
    combined = []
    for index, case in enumerate(base):
        distinct: list[DodonaCase] = []
        for language in order:
            version = _renamed(matching[language][index], case, draft)
            if version not in distinct:
                distinct.append(version)
        combined.append(replace(distinct[0], tab=case.tab, alternatives=tuple(distinct[1:])))
    return combined


def _renamed(case: DodonaCase, base: DodonaCase, draft: DodonaExercise) -> DodonaCase:
    """The case with the names that the base gives to the same things."""
    if case is base or len(case.steps) != len(base.steps):
        return case
    variables: dict[str, str | None] = {}
    classes: list[str] = []
    steps = []
    for step, model in zip(case.steps, base.steps, strict=True):
        if step.call and model.call:
            names = snippets.names(model.call)
            classes += [name for name in names.calls if name[0].isupper() and name not in classes]
            variables |= dict.fromkeys(names.binds, names.made_by)
            step = _with_call(step, _unified(step.call, model.call, variables, classes, draft))
        steps.append(step)
    return replace(case, steps=tuple(steps))


def _with_call(step: DodonaStep, call: str) -> DodonaStep:
    return replace(step, call=call, otherwise=step.otherwise and replace(step.otherwise, call=call))


def _unified(call: str, model: str, variables: dict[str, str | None], classes: list[str], draft: DodonaExercise) -> str:
    if call == model:
        return call
    ours, theirs = _tokens(model), _tokens(call)
    if [token.type for token in ours] != [token.type for token in theirs]:
        return call
    lines = call.split("\n")
    for index in reversed(range(len(ours))):
        name, other = ours[index].string, theirs[index].string
        if name == other or ours[index].type not in (tokenize.NAME, tokenize.COMMENT):
            continue
        if index > 1 and ours[index - 1].string == ".":
            known = variables.get(ours[index - 2].string)
            owners = [known] if known in classes else classes
            if not owners:
                continue
            for owner in owners:
                draft.alias(f"{owner}.{name}", other)
        elif index and ours[index - 1].string in "(," and ours[index + 1].string == "=":
            # The name of a keyword argument has no alias, so it stays a difference between the cases.
            continue
        elif name not in variables and name in snippets.names(model).reads:
            draft.alias(name, other)
        (row, start), (_, end) = theirs[index].start, theirs[index].end
        lines[row - 1] = lines[row - 1][:start] + name + lines[row - 1][end:]
    return "\n".join(lines)


def _tokens(source: str) -> list[tokenize.TokenInfo]:
    try:
        return list(tokenize.generate_tokens(io.StringIO(source).readline))
    except (tokenize.TokenError, SyntaxError):
        return []
