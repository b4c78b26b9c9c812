"""The generated cases of a part. The strategies are the teacher's code, so they too run in a sandbox."""

import ast
import re
from typing import NamedTuple

from msgspec.structs import replace

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.exercise import session
from grader.exercise.cases import from_session
from grader.exercise.draft import CaseDraft, ExerciseDraft, Generator, PartDraft, Stated
from grader.model.errors import ExerciseError, GraderError, Problem
from grader.model.suite import Case
from grader.model.trial import Limits, Program, Step, Trial
from grader.model.values import parse
from grader.sandbox import Sandbox
from grader.sandbox.guests import source_of

SECONDS = 60

Input = dict[str, list[str]]
"""By argument: as Python, as words, as lines."""


class Drawing(NamedTuple):
    pool: int = 3
    """How many inputs are drawn for each that is kept, so that the smallest are nearly all there."""
    marks: tuple[float, ...] = ()
    """Numbers that `integers` and `floats` favour."""


_FOR_A_SUITE = Drawing()


def with_generated(exercise: ExerciseDraft, how: Drawing = _FOR_A_SUITE) -> tuple[list[PartDraft], list[Problem]]:
    """The parts, each with its cases in the order shown, generated, hidden."""
    if not any(draft.generator for draft in exercise.parts):
        return list(exercise.parts), []
    parts = []
    problems: list[Problem] = []
    drawn: dict[str, list[Input]] = {}
    program = Program(
        "", {"_drawing": source_of("drawing")}, exercise.suite.setup, limits=Limits(SECONDS, memory_mb=2048)
    )
    # Always the grader's own Python, which has Hypothesis; and its own user, as another may not reach that folder.
    with Sandbox(without=["user"]) as sandbox:
        for draft in exercise.parts:
            generated = []
            try:
                if generator := draft.generator:
                    # Parts often share their strategies, and drawing is most of the wait for a new suite.
                    if (key := repr((generator.strategies, generator.annotated, generator.count))) not in drawn:
                        drawn[key] = _draw(exercise, generator, how, program, sandbox)
                    generated = _generated(exercise, draft, generator, drawn[key])
            except ExerciseError as error:
                problems += error.problems
            cases = sorted(
                [*draft.cases, *generated], key=lambda c: ("shown", "generated", "hidden").index(c.case.kind)
            )
            parts.append(replace(draft, cases=tuple(cases)))
    return parts, problems


def _generated(exercise: ExerciseDraft, draft: PartDraft, generator: Generator, inputs: list[Input]) -> list[CaseDraft]:
    try:
        drawn = [_case(draft.part.name, draft.part.kind == "program", generator, values) for values in inputs]
    except session.SessionError as error:
        raise ExerciseError([Problem(exercise.file, generator.line, f"in `session`: {error.args[1]}")]) from None
    # A copy of a hidden case would give it away, and a copy of a shown one would reward hard-coding.
    written = {input_of(case.case.trial) for case in draft.cases}
    distinct = {input_of(case.case.trial): case for case in drawn}
    cases = [case for identity, case in distinct.items() if identity not in written]
    if len(cases) <= generator.count:
        return cases
    # The smallest ones, for a counterexample that can be worked out by hand; then evenly up to the largest.
    small = generator.count // 2
    rest, wanted = cases[small:], generator.count - small
    return cases[:small] + [rest[(index + 1) * len(rest) // wanted - 1] for index in range(wanted)]


def _draw(
    exercise: ExerciseDraft, generator: Generator, how: Drawing, program: Program, sandbox: Sandbox
) -> list[Input]:
    arguments = f"{generator.strategies!r}, {generator.annotated}, {generator.count * how.pool}, {how.marks}, globals()"
    steps = (Step("import _drawing"), Step(f"_drawing.draw({arguments})"))
    with sandbox.open(program) as process:
        [observations] = process.run([Trial(steps)], SECONDS)
    start, seen = observations[0], observations[-1]
    if start.value is None:
        raise GraderError(f"Hypothesis does not load in the sandbox: {start.raised or start.stop}")
    tree = parse(seen.value) if seen.value else None
    if tree and tree[0] == "list":
        return [
            {name: forms[1:] for name, forms in zip(generator.strategies, row[1:], strict=True)} for row in tree[1:]
        ]
    name, _, message = (seen.raised.message if seen.raised else "").partition(": ")
    message = message or f"the inputs are too large, or take more than {SECONDS} s to draw; give sizes a maximum"
    where = f"the strategy for `{name}`" if name in generator.strategies else "`generate`"
    raise ExerciseError(
        [Problem(exercise.file, generator.lines.get(name, generator.line), f"{where} fails: {message}")]
    )


def _case(name: str, is_program: bool, generator: Generator, values: Input) -> CaseDraft:
    steps = [Step(f"{name}({', '.join(forms[0] for forms in values.values())})")]
    if generator.session is not None:
        text = re.sub(r"\{(\w+)\}", lambda hole: values.get(hole[1], [hole[0]])[0], generator.session)
        if not (entries := session.entries(text, 1)):
            raise session.SessionError(1, "it has no steps")
        steps = list(from_session(entries, "generated").case.trial.steps)
    elif is_program:
        arguments = (line for text in generator.argv for line in _filled(text, values).splitlines())
        steps = [Step(argv=tuple(arguments))]
    elif templates := "".join([generator.stdin or "", *generator.files.values()]):
        # A value that goes into the input or a file is no argument.
        steps = [Step(f"{name}({', '.join(v[0] for key, v in values.items() if '{' + key + '}' not in templates)})")]
    trial = Trial(
        tuple(steps),
        stdin=generator.stdin and _filled(generator.stdin, values),
        files={file: _filled(text, values).encode() for file, text in generator.files.items()},
        collect=generator.writes,
    )
    return CaseDraft(Case("generated", trial, (), line=generator.line), (Stated(generator.line),) * len(steps))


def _filled(template: str, values: Input) -> str:
    def fill(hole: re.Match[str]) -> str:
        if not (forms := values.get(hole[1] or hole[3])):
            return hole[0]
        if not hole[1]:
            return forms[1]
        return "" if forms[0] in ("[]", "()") else forms[2] + hole[2]

    filled = re.sub(r"^\{(\w+)\}(\n|\Z)|\{(\w+)\}", fill, template, flags=re.M)
    return filled.encode(errors="replace").decode()


def input_of(trial: Trial) -> str:
    """The same for two trials that differ only in layout."""
    steps = [step.argv if step.source is None else _tree(step.source) for step in trial.steps]
    return repr((steps, (trial.stdin or "").removesuffix("\n"), trial.files))


def _tree(source: str) -> str:
    try:
        return ast.dump(parse_or_raise(source))
    except UNREADABLE:
        return source  # The reference will say what is wrong with it.
