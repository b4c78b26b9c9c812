"""The older judge's output form: standard input and expected output, cut into blocks."""

import ast
import itertools
import textwrap
from dataclasses import replace
from typing import Any

from grader.dodona import languages, snippets
from grader.dodona.draft import AdapterCheck, DodonaCase, DodonaExercise, DodonaStep, Unsupported
from grader.dodona.pythia.files import Settings, text_of
from grader.dodona.pythia.processors import definition_module
from grader.dodona.pythia.translation import translations

Block = list[str]

_WHITESPACE = {"exact match": "inner", "ignore extra whitespace": "collapse", "ignore whitespace": "ignore"}


def read(given: Block, expected: Block, settings: Settings, name: str, draft: DodonaExercise) -> list[DodonaCase]:
    compare = _compare(settings, name, draft)
    check = _custom(settings, draft) or _fields(settings, compare)
    cases = [
        DodonaCase((DodonaStep(stdout=text_of(stdout), check=check),), text_of(stdin), compare=compare)
        for stdin, stdout in _blocks(given, expected, settings)
    ]
    versions = {"": cases}
    for language, translation in translations(settings.tags, name, draft).items():
        versions[language] = [translation.case(case) for case in cases]
        # A word of the input may be a command, or a month, that the other language's program expects in its own words.
        versions[f"{language} input"] = [translation.case(case, stdin=True) for case in cases]
    if "prompts" in compare and settings.get("python input without prompt"):
        # Those who spell out `false` often mean the opposite: their solutions prompt, and their suites hold no prompts.
        draft.remark(f"{name}: prompts count as output, but output that is right without them passes too.")
        quiet = [replace(case, compare=case.compare | {"prompts": "ignore"}) for case in versions.get("nl", cases)]
        versions["without prompts"] = quiet
    return languages.combine(versions, draft)


def _compare(settings: Settings, name: str, draft: DodonaExercise) -> dict[str, Any]:
    comparison = settings.get("comparison", "ignore extra whitespace").lower()
    if comparison not in _WHITESPACE:
        draft.lose(f"{name}: `comparison: {comparison}` is not known here; runs of white space count as one.")
    compare: dict[str, Any] = {"whitespace": _WHITESPACE.get(comparison, "collapse")}
    if not settings.on("python input without prompt", default=False):
        compare["prompts"] = "compare"
    if not settings.on("case sensitive", default=True):
        compare["capitals"] = "ignore"
    if not settings.on("line order sensitive", default=True):
        compare["order"] = "any"
    if (rounding := settings.get("ignore fp rounding")).lower() not in ("", "default"):
        try:
            compare["tolerance"] = float(f"1e{max(-300, min(300, int(rounding)))}")
        except ValueError:
            draft.lose(f"{name}: `ignore fp rounding: {rounding}` is no whole number, and is ignored.")
    return compare


def _custom(settings: Settings, draft: DodonaExercise) -> AdapterCheck | None:
    sources = [textwrap.dedent(tag.body) for tag in settings.tags if tag.name == "DEFINITION" and tag.body]
    if not sources:
        return None
    source = "\n".join(sources)
    functions = [node.name for node in snippets.parse(source).body if isinstance(node, ast.FunctionDef)]
    if not functions:
        raise Unsupported("its <DEFINITION> holds no function")
    function = "customEvaluate" if "customEvaluate" in functions else functions[0]
    return AdapterCheck("custom_evaluate", repr((definition_module(source, draft), function)))


def _fields(settings: Settings, compare: dict[str, Any]) -> AdapterCheck | None:
    separator = settings.get("field separator")
    if len(separator) > 2 and separator[0] == separator[-1] in "\"'":
        separator = separator[1:-1]
    ordered = settings.on("field order sensitive", default=True)
    if ordered and not separator:
        return None
    return AdapterCheck("fields", repr({"separator": separator or None, "ordered": ordered, **compare}))


def _blocks(given: Block, expected: Block, settings: Settings) -> list[tuple[Block, Block]]:
    # With any other `block count`, the program itself reads all the blocks.
    if settings.get("block count").lower() != "multi" or not settings.on("blockwise execution", default=True):
        return [(given, expected)]
    input_size = settings.get("input block size", "first line")
    output_size = settings.get("output block size", "first line")
    inputs = _cut(given, input_size) if given and input_size != "0" else [given]
    if output_size.lower() == "input block size":
        lines = iter(expected)
        return [(block, list(itertools.islice(lines, len(block)))) for block in inputs]
    outputs = _cut(expected, output_size)
    if output_size.lower() == "ends with":
        outputs = [_trimmed(block) for block in outputs]
    if not given or input_size == "0":
        inputs *= len(outputs)
    # Empty lines at the end of either file, or an empty line too many between blocks, are nobody's intention.
    readings = _readings(outputs)
    if output_size.lower() == "ends with" and expected and not expected[-1]:
        # That last empty line may also stand before a block with no output.
        readings.insert(1, [*outputs, []])
    for left, right in itertools.product(_readings(inputs), readings):
        if left and len(left) == len(right):
            return list(zip(left, right, strict=True))
    if len(_trimmed_blocks(inputs)) == 1:
        return [(given, expected)]
    raise Unsupported(f"its input has {len(inputs)} blocks and its output {len(outputs)}")


def _readings(blocks: list[Block]) -> list[list[Block]]:
    filled = [block for block in blocks if _trimmed(block)]
    return [blocks, blocks[:-1] if blocks and not _trimmed(blocks[-1]) else blocks, _trimmed_blocks(blocks), filled]


def _trimmed(block: Block) -> Block:
    end = len(block)
    while end and not block[end - 1].strip():
        end -= 1
    return block[:end]


def _trimmed_blocks(blocks: list[Block]) -> list[Block]:
    return blocks[: len(_trimmed(["".join(block) for block in blocks]))]


def _cut(lines: Block, size: str) -> list[Block]:
    if size.lower().startswith("ends with"):
        return _cut_at(lines, size[len("ends with") :].strip())
    blocks = []
    start = 0
    while start < len(lines):
        if size.lower() != "first line":
            length = _count(size, f"the block size `{size}` is not known here")
        elif lines[start].strip():
            length = 1 + _count(lines[start], f"`{lines[start][:40]}` should give the number of lines in its block")
        else:
            length = 1
        blocks.append(lines[start : start + (length or len(lines))])
        start += length or len(lines)
    return blocks


def _count(text: str, complaint: str) -> int:
    if not text.strip().isdecimal() or len(text) > 12:
        raise Unsupported(complaint)
    return int(text)


def _cut_at(lines: Block, marker: str) -> list[Block]:
    """A marker that also ends the last block belongs to each block; otherwise it only stands between them."""
    lines = _trimmed(lines) if marker else lines
    # A line of spaces may be a row of a drawing.
    ends = [index for index, line in enumerate(lines) if (line.strip() if marker else line) == marker]
    if ends and ends[-1] == len(lines) - 1:
        return [lines[start + 1 : end + 1] for start, end in itertools.pairwise([-1, *ends])]
    return [lines[start + 1 : end] for start, end in itertools.pairwise([-1, *ends, len(lines)])]
