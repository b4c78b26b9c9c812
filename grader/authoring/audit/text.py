"""An audit in words, with each missing input as text to paste into exercise.yaml."""

import difflib
import json
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.audit.edits import MAX_EDITS, Hole
from grader.authoring.audit.inputs import TOO_FEW
from grader.authoring.audit.run import Audit
from grader.authoring.observations import brief, sides
from grader.authoring.wording import counted, problem_line
from grader.model import text as texts
from grader.model.case_run import CaseRun
from grader.model.suite import Case, Part
from grader.model.trial import Step
from grader.repair.edits import Edit
from grader.report.grammar import codes
from grader.report.message import TICK

EDITS_PER_HOLE = 2
ALIKE_SHOWN = 5
# Of a line that runs, most edits are caught. Of one that does not, only those that move it or break its neighbours.
UNREACHED = 0.75

_UNSURE = {
    "variations": "This input is a variation of your cases; make sure that the statement allows it.",
    "annotations": "This input follows from the annotations; make sure that the statement allows it.",
}


def describe(audit: Audit, *, everything: bool) -> str:
    blocks = [*_lazy(audit), *_holes(audit, everything), *_alike(audit, everything)]
    blocks += [*_doubts(audit), *_notes(audit), _summary(audit)]
    return "\n\n".join(blocks) + "\n"


def _lazy(audit: Audit) -> Iterator[str]:
    lines = {draft.part.name: draft.line for draft in audit.exercise.parts}
    for part, description, attempt in audit.lazy:
        head = f"{audit.exercise.file}:{lines[part.name]}: lazy answer: code that {description}"
        mend = _to_add(audit, part, attempt, "that code") if attempt else "  Add `hidden` cases with other results."
        yield f"{head} gets full marks for `{part.name}`\n{mend}"


def _holes(audit: Audit, everything: bool) -> Iterator[str]:
    by_input: dict[int, list[Hole]] = {}
    for hole in sorted(audit.holes, key=lambda hole: -hole.edit.likelihood):
        by_input.setdefault(id(hole.attempt.case), []).append(hole)
    for holes in sorted(by_input.values(), key=lambda holes: holes[0].edit.line):
        first, *others = holes
        head = f"{audit.exercise.reference_file}:{first.edit.line}: hole: this edit is wrong, and passes every case"
        lines = [head, _difference(first.edit), _to_add(audit, first.part, first.attempt, "the edit")]
        if others:
            listed = others if everything else others[:EDITS_PER_HOLE]
            lines.append(f"  It also catches {counted(len(others), 'other edit')}{', such as' * (listed != others)}:")
            lines += [_in_a_line(hole.edit) for hole in listed]
        yield "\n".join(lines)


def _to_add(audit: Audit, part: Part, attempt: CaseRun, culprit: str) -> str:
    expected, actual = sides(part, attempt)
    lines = [
        f"  Add this case to `{part.name}`. The reference gives {expected}, {culprit} {actual}.",
        textwrap.indent(as_yaml(audit, part, attempt), " " * 6),
    ]
    if doubt := _UNSURE.get(audit.further[part.name].origins[id(attempt.case)]):
        lines.append(f"  {doubt}")
    return "\n".join(lines)


def as_yaml(audit: Audit, part: Part, attempt: CaseRun) -> str:
    """Session text where that can say it all, else an item of the long form. The reference supplies the results."""
    trial = attempt.case.trial
    [common] = [draft.files for draft in audit.exercise.parts if draft.part.name == part.name]
    files = {name: texts.decode(content)[0] for name, content in trial.files.items() if common.get(name) != content}
    if not (trial.stdin or files or trial.collect) and all(step.source for step in trial.steps):
        return "\n".join(">>> " + (step.source or "").replace("\n", "\n... ") for step in trial.steps)
    steps = [_keys(step) for step in trial.steps]
    keys: dict[str, object] = dict(steps[0]) if len(steps) == 1 else {"steps": steps}
    keys |= {key: v for key, v in (("stdin", trial.stdin), ("files", files), ("writes", trial.collect)) if v}
    # JSON is YAML too, and leaves no doubt about white space.
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in (keys or {"stdin": ""}).items()]
    return "- " + "\n  ".join(lines)


def _keys(step: Step) -> dict[str, object]:
    if step.source:
        return {"call": step.source}
    return {"args": step.argv} if step.argv else {}


def _changed(edit: Edit) -> list[str]:
    lines = difflib.unified_diff(edit.original.split("\n"), edit.source.split("\n"), n=0, lineterm="")
    return [line for line in list(lines)[2:] if not line.startswith("@@")]


def _difference(edit: Edit) -> str:
    return "\n".join(f"    {line[0]} {line[1:]}" for line in _changed(edit))


def _in_a_line(edit: Edit) -> str:
    changed = _changed(edit)
    old, new = ([line[1:].strip() for line in changed if line[0] == sign] for sign in "-+")
    if old == new:
        what = f"`{brief(old[0])}` in another place"
    else:
        what = f"`{brief(' / '.join(new))}`" if new else f"without `{brief(' / '.join(old))}`"
    return f"    line {edit.line}: {what}"


def _alike(audit: Audit, everything: bool) -> Iterator[str]:
    if not audit.alike:
        return
    inputs = sum(len(further.cases) for further in audit.further.values())
    why = f"{counted(inputs, 'further input')} could not tell" if inputs else "no case tells"
    listed = sorted(audit.alike, key=lambda edit: -edit.likelihood)[: None if everything else ALIKE_SHOWN]
    lines = [f"Set apart: {counted(len(audit.alike), 'passing edit')} that {why} from the reference."]
    lines += map(_in_a_line, sorted(listed, key=lambda edit: edit.line))
    if len(listed) < len(audit.alike):
        lines.append(f"    and {len(audit.alike) - len(listed)} more; --all lists them")
    yield "\n".join(lines)


def _doubts(audit: Audit) -> Iterator[str]:
    cases = {part.name: part.cases for part in audit.suite.parts}
    for draft, inputs, edits in audit.doubts:
        name = draft.part.name
        yield (
            f"{audit.exercise.file}:{draft.line}: inconclusive: `{name}` was tried on only {counted(inputs, 'input')}, "
            f"too few to tell whether {counted(len(edits), 'passing edit')} of its code may be wrong\n"
            f"  Add a case for each edit above that is wrong, and have {TOO_FEW} cases in all.\n"
            f"  Or add `generate`, with {_generate_keys(audit, draft.part, cases[name])}."
        )


def _generate_keys(audit: Audit, part: Part, cases: tuple[Case, ...]) -> str:
    """Those that give inputs of the kind that the cases have."""
    needed = {
        "session": part.kind == "class",
        "stdin": any(case.trial.stdin for case in cases),
        "argv": any(step.argv for case in cases for step in case.trial.steps),
        "files": bool(audit.suite.files) or any(case.trial.files for case in cases),
        "writes": any(case.trial.collect for case in cases),
    }
    return codes("en", ["args", *filter(needed.get, needed)]).replace(TICK, "`")


def _notes(audit: Audit) -> Iterator[str]:
    exercise = audit.exercise
    if exercise.reference is None:
        yield "Note: there is no `reference` to edit, so only lazy answers were tried."
    for draft in exercise.parts if audit.alike else ():
        is_said = any(doubt.draft is draft for doubt in audit.doubts)
        if not (draft.generator or audit.further[draft.part.name].cases or is_said):
            yield f"Note: no further input follows from the cases of `{draft.part.name}`; `generate` would give some."
    for line, count in sorted(Counter(edit.line for edit in audit.alike).items()):
        if count >= max(ALIKE_SHOWN, UNREACHED * audit.tried[line]):
            place = f"{exercise.reference_file}:{line}"
            yield f"{place}: note: {count} of this line's {audit.tried[line]} edits pass; does any case depend on it?"
    if audit.untried:
        yield f"Note: at most {MAX_EDITS} edits are tried, which left out {audit.untried} less likely ones."
    for fault in {(fault.file, fault.line): fault for fault in audit.checker_faults}.values():
        located = fault._replace(file=str(Path(exercise.file).parent / fault.file))
        yield problem_line(located, "note: on the result of an edit, which a student would get no grade for, ")


def _summary(audit: Audit) -> str:
    tried = audit.tried.total()
    caught = tried - len(audit.holes) - len(audit.alike)
    holes = len({id(hole.attempt.case) for hole in audit.holes})
    faults = [counted(n, noun) for n, noun in ((holes, "hole"), (len(audit.lazy), "lazy answer")) if n]
    counts = f" ({counted(tried, 'edit')}: {caught} caught, {len(audit.holes)} wrongly passed, "
    counts += f"{len(audit.alike)} set apart)"
    outcome = " and ".join(faults) or ("inconclusive" if audit.doubts else "ok")
    return f"{Path(audit.exercise.file).parent}: {outcome}{counts * bool(tried)}"
