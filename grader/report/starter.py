"""The file that a student starts from: what to define, with the shown cases as doctests."""

import ast
import contextlib
from collections.abc import Iterable

from grader.code.parsing import parse_or_raise
from grader.model.base import Language, in_language
from grader.model.suite import Part, Suite
from grader.report import sessions
from grader.report.message import visible
from grader.report.wording import phrase

_INDENT = "    "
_SPECIAL = {"repr": "__repr__", "str": "__str__", "print": "__str__", "len": "__len__"}
_OPERATORS = {
    ast.Add: "__add__", ast.Sub: "__sub__", ast.Mult: "__mul__", ast.Div: "__truediv__",
    ast.Eq: "__eq__", ast.Lt: "__lt__", ast.LtE: "__le__", ast.Gt: "__gt__", ast.GtE: "__ge__",
}  # fmt: skip


def starter(suite: Suite, language: Language, *, for_terminal: bool = True) -> str:
    """Only for a terminal does it name the commands to use, and run its own examples."""
    if suite.starter is not None:
        return suite.starter
    title = in_language(suite.title, language) or suite.name
    blocks = [_comment([title, "", _say("starter-head", language, name=suite.name)])] if for_terminal else []
    if suite.setup.strip():
        blocks.append([*_comment([_say("starter-setup", language)]), suite.setup.strip()])
    todo = _comment([_say("starter-todo", language)])
    programs = [part for part in suite.parts if part.kind == "program"]
    blocks += [_definition(part, todo, language) for part in suite.parts if part.kind != "program"]
    for part in programs:
        lines = []
        for number, example in enumerate(sessions.examples(part, language, doctest=False), 1):
            lines += [_say("example", language, number=number), *(f"  {line}" for line in example), ""]
        blocks.append([*_comment(lines), *todo])
    if for_terminal and not programs:
        # In a program, this would run during grading too, and its report would count as output.
        run = [*_comment([_say("starter-doctest", language)]), "import doctest", "", "print(doctest.testmod())"]
        blocks.append(['if __name__ == "__main__":', *_indented(run)])
    return "\n\n\n".join("\n".join(block) for block in blocks) + "\n"


def given_files(suite: Suite) -> dict[str, bytes]:
    """The exercise's files and those of the shown cases. Of two with one name, the first."""
    shown = [case.trial.files for part in suite.parts for case in part.cases if case.kind == "shown"]
    given: dict[str, bytes] = {}
    for files in (suite.files, *shown):
        for name, content in files.items():
            given.setdefault(name, content)
    return given


def _say(name: str, language: Language, /, **fields: object) -> str:
    return phrase(f"exercise.{name}", language, **fields).plain()


def _comment(lines: Iterable[str]) -> list[str]:
    return [f"# {visible(line)}".rstrip() for text in lines for line in text.split("\n")]


def _indented(lines: Iterable[str]) -> list[str]:
    return [_INDENT + line if line else "" for line in lines]


def _definition(part: Part, todo: list[str], language: Language) -> list[str]:
    nodes = _nodes(part)
    calls = [node for node in nodes if isinstance(node, ast.Call) and _name(node.func) == part.name]
    parameters = _parameters(part.parameters, calls)
    docstring = _docstring(sessions.examples(part, language, doctest=True))
    body = _indented([*todo, "pass"])
    if part.kind == "function":
        return [f"def {part.name}({', '.join(parameters)}):", *_indented(docstring), *body]
    lines = [f"class {part.name}:", *_indented(docstring)]
    for name, own in {"__init__": parameters, **_methods(part.name, nodes)}.items():
        lines += ["", *_indented([f"def {name}({', '.join(['self', *own])}):", *body])]
    return lines


def _docstring(examples: list[list[str]]) -> list[str]:
    lines: list[str] = []
    for example in examples:
        # Only an empty line ends what doctest takes for an answer.
        lines += ["", *example] if lines and not example[0].startswith(">>>") else example
    if not lines:
        return []
    text = "\n".join(lines)
    if '"""' not in text and visible(text, keep="\n") == text:
        return ['r"""' if "\\" in text else '"""', *lines, '"""']
    return ['"""', *(visible(line.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')) for line in lines), '"""']


def _nodes(part: Part) -> list[ast.AST]:
    nodes: list[ast.AST] = []
    for step in (step for case in part.cases if case.kind == "shown" for step in case.trial.steps):
        # The step may be written for a newer Python than this one.
        with contextlib.suppress(SyntaxError, ValueError):
            nodes += ast.walk(parse_or_raise(step.source or ""))
    return nodes


def _name(node: ast.AST) -> str | None:
    return node.id if isinstance(node, ast.Name) else None


def _parameters(known: tuple[str, ...], calls: list[ast.Call]) -> list[str]:
    """The known names, and as many more as the calls need."""
    counts = [len(call.args) for call in calls] or [0]
    keywords = list(dict.fromkeys(word.arg for call in calls for word in call.keywords if word.arg))
    names = list(known)
    for place in range(len(known), max(counts)):
        name = f"argument{place + 1}"
        names.append(name if place < min(counts) else f"{name}=None")
    return names + [f"{word}=None" for word in keywords if word not in known]


def _methods(name: str, nodes: list[ast.AST]) -> dict[str, list[str]]:
    """The methods that the cases call on an object of this class, with their parameters."""
    variables = {
        _name(target)
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call) and _name(node.value.func) == name
        for target in node.targets
    } - {None}

    def is_ours(node: ast.AST) -> bool:
        return _name(node) in variables or (isinstance(node, ast.Call) and _name(node.func) == name)

    calls: dict[str, list[ast.Call]] = {}
    special: dict[str, list[str]] = {}
    for node in nodes:
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr=method)) if is_ours(owner):
                calls.setdefault(method, []).append(node)
            case ast.Call(func=ast.Name(id=function), args=[argument]) if function in _SPECIAL and is_ours(argument):
                special[_SPECIAL[function]] = []
            case ast.Expr(value=ast.Name() as shown) if is_ours(shown):
                special["__repr__"] = []
            case ast.BinOp(left=left, op=sign) | ast.Compare(left=left, ops=[sign]) if is_ours(left):
                special |= {_OPERATORS[type(sign)]: ["other"]} if type(sign) in _OPERATORS else {}
    return {method: _parameters((), made) for method, made in calls.items()} | special
