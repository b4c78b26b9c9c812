"""Compiles one input of a Python session. The grader calls this too, where its interpreter is the sandbox's."""

import ast
from types import CodeType
from typing import Any

FILENAME = "<step>"


def compiled(source: str) -> tuple[CodeType, ...]:
    """Code to evaluate in order. The last gives the step's value, which is None for a statement."""
    try:
        return (_compile(source, "eval"),)
    except SyntaxError:
        tree: Any = compile(source, FILENAME, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    if not tree.body or not isinstance(tree.body[-1], ast.Expr):
        return (_compile(tree, "exec"),)
    last = ast.Expression(tree.body.pop().value)
    return _compile(tree, "exec"), _compile(last, "eval")


def _compile(source: Any, mode: str) -> CodeType:
    code: CodeType = compile(source, FILENAME, mode, dont_inherit=True, optimize=0)
    return code
