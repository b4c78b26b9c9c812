"""The variables of a program, with how often each is read and written."""

import ast

from grader.similarity.terms import Binding

Function = ast.FunctionDef | ast.AsyncFunctionDef
Bindings = dict[str, Binding]


class Variables:
    """A lambda, a comprehension and a class share the variables around them: that is exact enough for counting."""

    def __init__(self, tree: ast.Module) -> None:
        self.of: dict[ast.AST, Bindings] = {}
        """What the module and each function can see."""
        self.members: set[str] = set()
        """The functions, parameters and attributes that the program names itself."""
        self._count(tree, {})

    def _count(self, scope: ast.Module | Function, outer: Bindings) -> None:
        read: list[str] = []
        written: list[str] = []
        shared: set[str] = set()
        inner: list[Function] = []
        nodes: list[object] = [*scope.body] if isinstance(scope, ast.Module) else [scope.args, *scope.body]
        for node in nodes:
            if type(node) is ast.Name:
                (written if type(node.ctx) is ast.Store else read).append(node.id)
                continue
            if type(node) is ast.Constant or not isinstance(node, ast.AST):
                continue
            if type(node) is ast.Call:
                nodes += (node.func, *node.args, *node.keywords)
                continue
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                written.append(node.name)
                self.members.add(node.name)
                if not isinstance(node, ast.ClassDef):
                    inner.append(node)
                    continue
                targets = (target for each in node.body if isinstance(each, ast.Assign) for target in each.targets)
                self.members.update(target.id for target in targets if isinstance(target, ast.Name))
            elif type(node) is ast.arg:
                written.append(node.arg)
                self.members.add(node.arg)
            elif type(node) is ast.Attribute and type(node.ctx) is ast.Store:
                self.members.add(node.attr)
            elif type(node) is ast.ExceptHandler and node.name:
                written.append(node.name)
            elif type(node) is ast.Global or type(node) is ast.Nonlocal:
                shared.update(node.names)
            for field in node._fields:
                child = getattr(node, field, None)
                if type(child) is list:
                    nodes += child
                elif child is not None and field != "ctx":
                    nodes.append(child)
        names = outer | {name: Binding() for name in written if name not in shared or name not in outer}
        self.of[scope] = names
        for name in written:
            names[name].writes += 1
        for name in read:
            if name in names:
                names[name].reads += 1
        for function in inner:
            self._count(function, names)
