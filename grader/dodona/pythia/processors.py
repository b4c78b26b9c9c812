"""What the <OUTPUTPROCESSOR> tags of one example ask for: a setting where we have one, else a check."""

import ast
from dataclasses import dataclass, field

from grader.code.scopes import CallGraph
from grader.dodona import snippets
from grader.dodona.draft import DodonaExercise, Unsupported

_HEADER = "from output_processor import OutputProcessor\n\n\n"
_ADAPTED = {"OutputProcessor", "object"}
_STANDARD = ("OutputProcessor", "DefaultProcessor", "TypedContentChecker", "OutputComparator")


@dataclass
class Processing:
    decimals: int = 2
    text: bool = False
    """The result is a string, and may be written without quotes."""
    real: bool = False
    """The result is a float, and may be written without a point."""
    files: dict[str, str] = field(default_factory=dict)
    """The files that must be written, each with the name of the file that has its content."""
    custom: list[tuple[str, str]] = field(default_factory=list)
    """The teacher's processors: the module, and the call that makes one."""
    repeats: int = 0
    """How often they may ask to run the example again."""


def definition_module(source: str, draft: DodonaExercise) -> str:
    """The name of the module with this source. Suites repeat the same definition for each example."""
    for name, known in draft.modules.items():
        if known == source:
            return name
    name = f"definition_{len(draft.modules) + 1}"
    draft.modules[name] = source
    return name


def processing(calls: list[str], definitions: list[str], name: str, draft: DodonaExercise) -> Processing:
    result = Processing()
    for call in calls:
        node = snippets.expression(call)
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
            raise Unsupported(f"its output processor `{call[:60]}` is not a call")
        kind = node.func.id
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        expected_type = keywords.get("expected_type")
        result.text |= isinstance(expected_type, ast.Name) and expected_type.id == "str"
        result.real |= isinstance(expected_type, ast.Name) and expected_type.id == "float"
        if any(kind in snippets.names(source).binds for source in definitions):
            _take_custom(result, call, definitions, draft)
        elif kind == "FileContentChecker" and node.args and isinstance(file := _constant(node.args[0]), str):
            result.files[file] = str(_constant(keywords.get("expectedFileName")) or file)
        elif kind == "OutputProcessor" and "expected_types" in keywords:
            _take_custom(result, call, [], draft)
        elif kind in _STANDARD:
            precision = _constant(keywords.get("precision"))
            result.decimals = max(0, min(15, precision)) if type(precision) is int else result.decimals
        else:
            draft.lose(f"{name}: the output processor `{kind}` is left out; results are compared as they stand.")
    return result


def _take_custom(result: Processing, call: str, definitions: list[str], draft: DodonaExercise) -> None:
    source = "\n".join(definitions)
    # Only the code that this processor reaches counts, since the definition may hold other processors too.
    graph, roots = CallGraph(snippets.parse(source).body), snippets.names(call.strip()).reads
    used = graph.reach(*roots).union(roots)
    nodes = [node for name, definition in graph.definitions.items() if name in used for node in ast.walk(definition)]
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    bases = {base.id for node in classes for base in node.bases if isinstance(base, ast.Name)}
    if unknown := bases - _ADAPTED - snippets.BUILTINS - snippets.names(source).binds:
        raise Unsupported(f"its output processor builds on `{min(unknown)}`, which has no counterpart")
    result.custom.append((definition_module(_HEADER + source, draft), call.strip()))
    if any(isinstance(node, ast.Attribute) and node.attr == "executeStatement" for node in nodes):
        # A check cannot call the student's code, so the case gathers the results first. The largest number
        # in the processor is the best guess at how many it wants.
        numbers = [number for node in nodes if type(number := _constant(node)) is int and number <= 1000]
        result.repeats = max(result.repeats, 50, *numbers)


def _constant(node: ast.AST | None) -> object:
    return node.value if isinstance(node, ast.Constant) else None
