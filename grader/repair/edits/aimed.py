"""Edits that the way of failing asks for: other words, other decimals, another exception, another type."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from grader.code.nodes import called, is_text, within
from grader.code.patch import Patch
from grader.repair.edits.edit import Edit
from grader.repair.edits.scope import Scope

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|[^\W\d]+|.")


def wordings(scope: Scope, node: ast.FunctionDef | ast.Module) -> Iterator[Edit]:
    """The fixed texts that a wrong line is made of, reworded as the right line has them: each alone, and all."""
    literals = list(_literals(scope, node)) if scope.clues.texts else []
    own = {piece.strip() for _, _, piece in literals}
    edits = []
    for line, start, piece in literals:
        reworded = (_reworded(piece, actual, wanted) for actual, wanted in scope.clues.texts)
        # Words that the program has elsewhere are the answer of another branch.
        if new := next((new for new in reworded if new and new.strip() not in own - {piece.strip()}), None):
            edits.append(scope.edit(line, "text", 0.85, Patch(start, start + len(piece), new)))
    yield from edits
    if len(edits) > 1:
        patches = tuple(patch for edit in edits for patch in edit.patches)
        yield edits[0]._replace(patches=patches, likelihood=0.75).also_at(edit.line for edit in edits)


def _literals(scope: Scope, root: ast.AST) -> Iterator[tuple[int, int, str]]:
    """The stretches of fixed text that are typed as they are printed, each with its line and its place in the file."""
    source = scope.source
    for node in within(root):
        outer = list(source.around_in_scope(node))
        if not isinstance(node, ast.Constant | ast.JoinedStr) or (outer and is_text(outer[0])):
            continue
        if any(isinstance(each, ast.JoinedStr) or called(each) == "input" for each in outer):
            continue
        start = source.start(node)
        for part in node.values if isinstance(node, ast.JoinedStr) else [node]:
            text = part.value if isinstance(part, ast.Constant) and isinstance(part.value, str) else ""
            for piece in filter(None, text.split("\n")):
                if (found := source.text.find(piece, start, source.end(node))) >= 0:
                    yield node.lineno, found, piece
                    start = found + len(piece)


def _reworded(piece: str, actual: str, wanted: str) -> str | None:
    """What stands in the wanted line between the neighbours that the piece has in the actual one."""
    own, ours, theirs = (_TOKEN.findall(text) for text in (piece, actual, wanted))
    start = next((index for index in range(len(ours)) if ours[index : index + len(own)] == own), None)
    if start is None:
        return None
    shapes = [[_NUMBER.sub("0", token) for token in tokens] for tokens in (ours, theirs)]
    blocks = SequenceMatcher(None, shapes[0], shapes[1], autojunk=False).get_matching_blocks()
    partners = {a + step: b + step for a, b, size in blocks for step in range(size)}
    first = max((b + 1 for a, b in partners.items() if a < start), default=0)
    last = min((b for a, b in partners.items() if a >= start + len(own)), default=len(theirs))
    new = "".join(theirs[first:last])
    # A number in a fixed text would be the answer to this one case.
    return new if new != piece and _NUMBER.findall(new) == _NUMBER.findall(piece) and "\\" not in new else None


def decimals(scope: Scope, node: ast.FunctionDef | ast.Module) -> Iterator[Edit]:
    """A number that is right, but for how it is rounded."""
    source = scope.source
    for places in sorted(set(_wanted_decimals(scope))):
        for inner in within(node):
            if isinstance(inner, ast.FormattedValue) and not inner.format_spec and inner.value in scope.nodes:
                end = source.end(inner.value)
                yield scope.edit(inner.value, "rounding", 0.7, Patch(end, end, f":.{places}f"))
            elif isinstance(inner, ast.JoinedStr) and isinstance(source.parents[inner], ast.Call | ast.stmt):
                for found in re.finditer(r"(?<=\.)\d(?=f\})", source.code(inner)):
                    start = source.start(inner) + found.start()
                    yield scope.edit(inner, "rounding", 0.85, Patch(start, start + 1, str(places)))
        for inner in scope.nodes:
            parent = source.parents[inner]
            if isinstance(inner, ast.Call) and called(inner) == "round" and inner.args:
                yield scope.rewrite(inner, "rounding", 0.85, f"round({source.code(inner.args[0])}, {places})")
            elif isinstance(inner, ast.Name | ast.BinOp) and getattr(parent, "func", None) is not inner:
                shown = isinstance(parent, ast.Return) or called(parent) in ("print", "str")
                likelihood = 0.7 * shown * scope.as_number(inner)
                yield scope.rewrite(inner, "rounding", likelihood, f"round({source.code(inner)}, {places})")


def _wanted_decimals(scope: Scope) -> Iterator[int]:
    for actual, wanted in scope.clues.texts:
        for ours, theirs in zip(_NUMBER.findall(actual), _NUMBER.findall(wanted), strict=False):
            has, needs = (len(number.partition(".")[2]) for number in (ours, theirs))
            if has != needs and 0 < needs < 10 and abs(float(ours) - float(theirs)) <= 10.0 ** -min(has, needs):
                yield needs


def exceptions(scope: Scope, node: ast.Raise | ast.Return | ast.Expr) -> Iterator[Edit]:
    """A branch that answers, prints or raises in its own way, where the exercise asks for an exception."""
    in_branch = isinstance(scope.source.parents[node], ast.If | ast.ExceptHandler)
    if isinstance(node, ast.Raise) or (in_branch and (isinstance(node, ast.Return) or called(node.value) == "print")):
        for name in scope.clues.raises:
            inside = node.exc if isinstance(node, ast.Raise) else node.value
            given = ", ".join(map(scope.source.code, inside.args)) if isinstance(inside, ast.Call) else ""
            yield scope.rewrite(node, "raise", 0.8, f"raise {name}({given})")


def accidents(scope: Scope, node: ast.Expr | ast.Assign | ast.AugAssign | ast.Delete | ast.Return) -> Iterator[Edit]:
    """A line runs into another exception than the one that the exercise asks for."""
    source = scope.source
    caught = {error.type for line, error in scope.clues.errors if line == node.lineno and not error.deliberate}
    if len(caught) == 1 and (margin := source.indent(node)) is not None:
        for name in scope.clues.raises:
            handler = source.after(node, f"except {min(caught)}:", f"{source.indent_step}raise {name}")
            indented = source.reindent(node, node, margin + source.indent_step)
            yield scope.edit(node, "raise", 0.7, source.before(node, "try:"), *indented, handler)


def mixed_types(scope: Scope, node: ast.Name | ast.Subscript | ast.Attribute | ast.Call) -> Iterator[Edit]:
    """Converts an operand on a line that raises a TypeError, or text that is passed on as if it were a number."""
    source = scope.source
    parent = source.parents[node]
    errors = [(line, error.message) for line, error in scope.clues.errors if error.type == "TypeError"]
    is_argument = isinstance(parent, ast.Call) and node in parent.args and called(parent) not in ("int", "str", "print")
    is_operand = isinstance(parent, ast.BinOp | ast.Compare | ast.AugAssign)
    if not (is_argument or is_operand) or isinstance(getattr(node, "ctx", None), ast.Store):
        return
    code, types = source.code(node), scope.types(node)
    for line, message in errors:
        is_here = line == node.lineno
        if "str" in message and (types == {"str"} or (is_here and not types)):
            # The first place that has the text is the best one to convert it.
            likelihood = 0.5 if is_here else 0.75 * (called(parent) == "append" or isinstance(parent, ast.AugAssign))
            yield scope.rewrite(node, "conversion", likelihood, f"int({code})")
            yield scope.rewrite(node, "conversion", 0.7 * likelihood, f"float({code})")
        if is_here and "str" in message and "str" not in types:
            yield scope.rewrite(node, "conversion", 0.6, f"str({code})")


def missing_keys(scope: Scope, node: ast.AugAssign | ast.Assign | ast.Call) -> Iterator[Edit]:
    """A dictionary that counts or collects, and has nothing yet for a key that is new."""
    source = scope.source
    match node:
        case ast.AugAssign(ast.Subscript() as item, ast.Add(), value) | ast.Assign([ast.Subscript() as item], value):
            owner, key = source.atom(item.value), source.code(item.slice)
            if isinstance(value, ast.BinOp) and ast.unparse(value.left) == ast.unparse(item):
                value, is_update = value.right, True
            else:
                is_update = isinstance(node, ast.AugAssign)
            lacks_key = any(line == node.lineno and error.type == "KeyError" for line, error in scope.clues.errors)
            if lacks_key or not (is_update or "list" in scope.types(item.value)):
                text = f"{owner}[{key}] = {owner}.get({key}, 0) + {source.atom(value)}"
                yield scope.rewrite(
                    node, "missing-start" if is_update else "assignment", 0.9 if lacks_key else 0.3, text
                )
        case ast.Call(ast.Attribute(ast.Subscript() as item, "append")):
            if any(line == node.lineno and error.type == "KeyError" for line, error in scope.clues.errors):
                text = f"{source.atom(item.value)}.setdefault({source.code(item.slice)}, [])"
                yield scope.rewrite(item, "missing-start", 0.9, text)
        case ast.Call(ast.Attribute(attr="get"), [only]):
            yield scope.rewrite(only, "missing-start", 0.6, f"{source.atom(only)}, 0")


def headers(scope: Scope, node: ast.FunctionDef) -> Iterator[Edit]:
    """A call does not fit the parameters: `self` is missing, or a default."""
    source, given = scope.source, node.args.args
    messages = " ".join(error.message for _, error in scope.clues.errors if f"{node.name}() " in error.message)
    start = source.text.index("(", source.start(node)) + 1
    if messages and isinstance(source.parents[node], ast.ClassDef) and "self" not in [each.arg for each in given]:
        yield scope.edit(node, "parameters", 0.95, Patch(start, start, "self, " if given else "self"))
    if "missing 1 required positional" in messages and (required := given[: len(given) - len(node.args.defaults)]):
        end = source.end(required[-1])
        for default, likelihood in {"0": 0.6, "1": 0.6, "None": 0.6, '""': 0.5, "False": 0.4, "True": 0.4}.items():
            yield scope.edit(node, "parameters", likelihood, Patch(end, end, f"={default}"))
