"""The shape of exercise.yaml. The reader and the JSON Schema for editors are both made from these types."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

Words = str | dict[Literal["nl", "en"], str]
Seconds = Annotated[float, Meta(ge=0.01, le=600)]
Points = Annotated[float, Meta(ge=0, le=100_000)]
Scoring = Annotated[Literal["share", "all"], Meta(description="`all`: all or nothing.")]
Rules = Annotated[
    list[str], Meta(description='Each a built-in, a .method, "import NAME", for, while, loop, recursion.')
]


class Keys(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class FromFile(Keys, frozen=True):
    """The content of a file in the exercise's folder."""

    path: str = field(name="from")


Files = list[str] | dict[str, str | FromFile]


class CompareKeys(Keys, frozen=True):
    """How strictly results and printed text are compared."""

    tolerance: Annotated[float, Meta(ge=0)] | None = None
    decimals: Annotated[int, Meta(ge=0, le=20)] | None = None
    order: Literal["same", "any"] | None = None
    types: Literal["strict", "sequences", "loose"] | None = None
    whitespace: Literal["trailing", "exact", "inner", "collapse", "ignore"] | None = None
    capitals: Literal["compare", "ignore"] | None = None
    prompts: Literal["ignore", "compare"] | None = None
    messages: Literal["compare", "ignore"] | None = None


class CheckKeys(Keys, frozen=True):
    """A function of yours that judges the result."""

    file: str
    function: str
    data: str = "None"
    modules: list[str] = []


class StepKeys(Keys, frozen=True):
    """A call or, without `call`, a run of the file as a program."""

    call: str | None = None
    args: list[str] | None = None
    returns: str | None = None
    stdout: str | None = None
    stderr: str | None = None
    raises: str | None = None
    exit_code: Annotated[int, Meta(ge=0, le=255)] | None = None
    check: str | CheckKeys | None = None


class CaseKeys(StepKeys, frozen=True):
    """One case: `session`, or `steps`, or the keys of a single step."""

    session: str | None = None
    steps: list[StepKeys] | None = None
    stdin: str | None = None
    files: Files = []
    writes: Files = []
    hint: Words | None = None
    points: Points | None = None
    compare: CompareKeys | None = None
    alternatives: "list[str | CaseKeys]" = field(name="or", default_factory=list)


Cases = Annotated[str | list[str | CaseKeys], Meta(description="Text from a Python session, or a list of cases.")]


class GenerateKeys(Keys, frozen=True):
    """Inputs made with Hypothesis. The reference gives their results."""

    count: Annotated[int, Meta(ge=1, le=2000)] = 100
    args: Annotated[dict[str, str], Meta(description="A strategy for each parameter, in order.")] | None = None
    session: str | None = None
    stdin: str | None = None
    argv: list[str] = []
    files: dict[str, str] = {}
    writes: list[str] = []


class PartLimitsKeys(Keys, frozen=True):
    """CPU seconds per call."""

    seconds: Seconds


class LimitsKeys(Keys, frozen=True):
    """CPU seconds per call, memory, and the seconds for all cases together."""

    seconds: Seconds = 1.0
    memory_mb: Annotated[int, Meta(ge=16, le=16384)] = 256
    total_seconds: Annotated[float, Meta(ge=1, le=3600)] = 120.0


class MistakeKeys(Keys, frozen=True):
    """A known wrong solution. Whoever goes wrong in the same way gets its message."""

    code: Annotated[str | FromFile, Meta(description="Python. For a function or class, it runs after the reference.")]
    message: Words
    summary: Annotated[Words, Meta(description="A few words for the class overview.")] | None = None


class PartKeys(Keys, frozen=True):
    """A function or class: what earns points."""

    cases: Cases = ""
    hidden: Cases = ""
    generate: GenerateKeys | None = None
    points: Points | None = None
    scoring: Scoring | None = None
    aliases: list[str] = []
    arguments: Literal["unchanged", "compare"] | None = None
    prints: bool | None = None
    raises: list[str] = []
    compare: CompareKeys | None = None
    check: str | CheckKeys | None = None
    forbid: Rules = []
    require: Rules = []
    files: Files = []
    file: Annotated[str, Meta(pattern=r"^\w+\.py$", description="The student's file that has to hold it.")] | None = (
        None
    )
    limits: PartLimitsKeys | None = None
    mistakes: list[MistakeKeys] = []


class MethodKeys(Keys, frozen=True):
    """The cases of one method, which share its points."""

    cases: Cases = ""
    hidden: Cases = ""
    points: Points | None = None


class ClassKeys(PartKeys, frozen=True):
    """A class: what earns points."""

    methods: dict[str, MethodKeys] = {}


class ProgramKeys(PartKeys, frozen=True):
    """The student's file, run as a program."""

    name: str | None = None


class ExerciseKeys(Keys, frozen=True, kw_only=True):
    """An exercise for grader."""

    format: Literal[1]
    title: Words | None = None
    statement: Annotated[Words, Meta(description="A Markdown file.")] | None = None
    reference: Annotated[str, Meta(description="A Python file with a right solution.")] | None = None
    starter: Annotated[str, Meta(description="The file that `grader start` gives.")] | None = None
    setup: Annotated[str, Meta(description="Runs before the student's file, in its namespace.")] = ""
    libraries: Annotated[list[str], Meta(description="Needed, by the names that import them.")] = []
    functions: dict[str, PartKeys] = {}
    classes: dict[str, ClassKeys] = {}
    program: ProgramKeys | None = None
    aliases: dict[str, list[str]] = {}
    limits: LimitsKeys = LimitsKeys()
    hints: bool = True
    fresh: Annotated[bool, Meta(description="Each case may count on a freshly loaded file.")] = False
    scoring: Scoring = "share"
    compare: CompareKeys | None = None
    forbid: Rules = []
    require: Rules = []
    files: Files = []


def json_schema() -> dict[str, Any]:
    """The schema for editors, which see YAML's own types: there, `stdout: 5` is a number and `returns: [1]` a list."""
    schema = msgspec.json.schema(ExerciseKeys)
    for name in ("StepKeys", "CaseKeys", "GenerateKeys"):
        _allow_scalars(schema["$defs"][name]["properties"])
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _allow_scalars(schema: Any) -> None:
    if isinstance(schema, dict):
        if schema.get("type") == "string":
            schema["type"] = ["string", "number", "boolean"]
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        _allow_scalars(part)
