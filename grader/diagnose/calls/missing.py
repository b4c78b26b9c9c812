"""The file lacks the function or class that the exercise asks for."""

import ast
import re
from dataclasses import dataclass

from grader.code.nodes import Definition
from grader.code.scopes import names_read
from grader.diagnose.error_messages import missing_module
from grader.diagnose.evidence import Work
from grader.diagnose.rule import first, found
from grader.diagnose.spelling import nearest
from grader.model.result import Finding
from grader.model.suite import Part


@dataclass(frozen=True)
class MissingName:
    work: Work
    name: str
    is_class: bool

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, *self.work.suite.names.get(self.name, ()))

    @property
    def unasked(self) -> list[str]:
        """The file's definitions that the exercise did not ask for."""
        asked = {own for name, aliases in self.work.suite.names.items() for own in (name, *aliases)}
        return [name for name in self.work.loaded.outline.definitions if name not in asked]


def absent(work: Work, part: Part) -> Finding:
    """Why the submission does not have the part's name."""
    if part.file and (module := work.program.homes.get(part.name)):
        return found(
            "missing-function", "file", name=part.name, file=part.file, handed_in=module in work.program.modules
        )
    return why_absent(work, part.name, part.kind == "class")


def why_absent(work: Work, name: str, is_class: bool) -> Finding:
    rules = (_unreadable, _not_run, _nested, _misspelled, _not_imported, _not_there)
    return first(rules, MissingName(work, name, is_class)) or found("missing-function", name=name, others=[])


def _unreadable(missing: MissingName) -> Finding | None:
    named = rf"(?:{'|'.join(map(re.escape, missing.spellings))})\b"
    header = rf"[\s>]*(?:(?:def|class|function)\s*{named}|{named}.*:\s*$)"
    for fault in missing.work.faults:
        lines = missing.work.code.lines[fault.first - 1 : fault.last]
        if fault.name in missing.spellings or any(re.match(header, line[:200], re.I) for line in lines):
            return found("syntax-error", "part", fault.line, name=missing.name)
    return None


def _not_run(missing: MissingName) -> Finding | None:
    code = missing.work.code
    definition = next((code.definitions[own] for own in missing.spellings if own in code.definitions), None)
    if definition is None:
        return None
    if definition not in code.tree.body:
        return found("missing-function", "indented", definition.lineno, name=definition.name)
    failed = any(incident.first <= definition.lineno <= incident.last for incident in missing.work.loaded.incidents)
    return found("missing-function", "unfinished" if failed else "gone", definition.lineno, name=definition.name)


def _nested(missing: MissingName) -> Finding | None:
    code = missing.work.code
    for node in code.nodes:
        if isinstance(node, Definition) and node.name in missing.spellings:
            outer = next((up for up in code.around(node) if isinstance(up, Definition)), None)
            if outer:
                return found("missing-function", "nested", node.lineno, name=node.name, outer=outer.name)
    return None


def _misspelled(missing: MissingName) -> Finding | None:
    written = next(filter(None, (nearest(own, missing.unasked) for own in missing.spellings)), None)
    if written is None:
        return None
    cause = "capitals" if written.lower() == missing.name.lower() else "default"
    line = missing.work.loaded.outline.definitions[written]
    return found("misspelled-function", cause, line, name=missing.name, written=written)


def _not_imported(missing: MissingName) -> Finding | None:
    for incident in missing.work.loaded.incidents:
        imports = missing.work.code.at(ast.ImportFrom, incident.first)
        offered = {alias.asname or alias.name for node in imports for alias in node.names}
        if offered & {"*", *missing.spellings} and (module := missing_module(incident.observation.raised)):
            return found("missing-function", "import", incident.first, name=missing.name, module=module)
    return None


def _not_there(missing: MissingName) -> Finding:
    work, code = missing.work, missing.work.code
    if code.tree.body and not code.definitions and not work.faults and not missing.is_class:
        return found("missing-function", "no-functions", name=missing.name)
    used = {read for definition in code.definitions.values() for read in names_read(definition) - {definition.name}}
    others = [name for name in missing.unasked if name not in {*used, "main"} and not nearest(name, work.suite.names)]
    return found("missing-function", "class" if missing.is_class else "default", name=missing.name, others=others[:3])
