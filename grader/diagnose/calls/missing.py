"""The file lacks the function or class that the exercise asks for."""

import ast
import re

from grader.code.nodes import Function
from grader.code.scopes import names_read
from grader.diagnose.evidence import Work
from grader.diagnose.exceptions.messages import missing_module
from grader.diagnose.rule import first, found
from grader.diagnose.spelling import nearest
from grader.model.result import Finding
from grader.model.suite import Part


def absent(work: Work, part: Part) -> Finding:
    """Why the file does not have the part's name."""
    return why_absent(work, part.name, part.kind == "class")


def why_absent(work: Work, name: str, is_class: bool) -> Finding:
    spellings = (name, *work.suite.names.get(name, ()))
    code = work.code

    def broken(_: None) -> Finding | None:
        named = rf"(?:{'|'.join(map(re.escape, spellings))})\b"
        header = rf"[\s>]*(?:(?:def|class|function)\s*{named}|{named}.*:\s*$)"
        for fault in work.faults:
            lines = code.lines[fault.first - 1 : fault.last]
            if fault.name in spellings or any(re.match(header, line[:200], re.I) for line in lines):
                return found("syntax-error", "part", fault.line, name=name)
        return None

    def cut_short(_: None) -> Finding | None:
        definition = next((code.definitions[own] for own in spellings if own in code.definitions), None)
        if definition is None:
            return None
        if definition not in code.tree.body:
            return found("missing-function", "indented", definition.lineno, name=definition.name)
        failed = any(incident.first <= definition.lineno <= incident.last for incident in work.loaded.incidents)
        return found("missing-function", "unfinished" if failed else "gone", definition.lineno, name=definition.name)

    def nested(_: None) -> Finding | None:
        for node in code.nodes:
            if isinstance(node, Function | ast.ClassDef) and node.name in spellings:
                outer = next((up for up in code.around(node) if isinstance(up, Function | ast.ClassDef)), None)
                if outer:
                    return found("missing-function", "nested", node.lineno, name=node.name, outer=outer.name)
        return None

    def misspelled(_: None) -> Finding | None:
        others = _spare(work)
        written = next(filter(None, (nearest(own, others) for own in spellings)), None)
        if written is None:
            return None
        cause = "capitals" if written.lower() == name.lower() else "default"
        return found("misspelled-function", cause, work.loaded.outline.definitions[written], name=name, written=written)

    def not_imported(_: None) -> Finding | None:
        for incident in work.loaded.incidents:
            imports = code.at(ast.ImportFrom, incident.first)
            offered = {alias.asname or alias.name for node in imports for alias in node.names}
            if offered & {"*", *spellings} and (module := missing_module(incident.observation.raised)):
                return found("missing-function", "import", incident.first, name=name, module=module)
        return None

    def missing(_: None) -> Finding:
        if code.tree.body and not code.definitions and not work.faults and not is_class:
            return found("missing-function", "no-functions", name=name)
        used = {read for definition in code.definitions.values() for read in names_read(definition) - {definition.name}}
        others = [
            other for other in _spare(work) if other not in {*used, "main"} and not nearest(other, work.suite.names)
        ]
        return found("missing-function", "class" if is_class else "default", name=name, others=others[:3])

    rules = (broken, cut_short, nested, misspelled, not_imported, missing)
    return first(rules, None) or found("missing-function", name=name, others=[])


def _spare(work: Work) -> list[str]:
    """The definitions that the exercise did not ask for."""
    asked = {own for name, aliases in work.suite.names.items() for own in (name, *aliases)}
    return [name for name in work.loaded.outline.definitions if name not in asked]
