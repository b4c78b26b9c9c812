"""The text of exercise.yaml, as a teacher would have written it: session text where that says it all."""

import re
from collections import Counter
from typing import Any

import yaml

from grader.dodona import snippets
from grader.dodona.draft import DodonaCase, DodonaExercise, DodonaStep
from grader.dodona.parts import PROGRAM, DodonaPart, parts
from grader.exercise import session
from grader.exercise.literals import literal

CHECKS = "checks/dodona_checks.py"

_DEFAULTS = {"whitespace": "trailing", "types": "strict", "order": "same", "capitals": "compare", "prompts": "ignore"}
_SECTIONS = {"function": "functions", "class": "classes"}


def text(head: dict[str, Any], draft: DodonaExercise, modules: list[str]) -> str:
    """`head` has the keys that come before the parts, and `modules` the files that the checks import."""
    document = {"format": 1, **head}
    found = parts(draft.cases)
    if draft.fresh and set(found) != {PROGRAM}:
        document["fresh"] = True
    aliases = {name: [alias for alias in others if alias not in found] for name, others in draft.aliases.items()}
    if others := {name: names for name, names in aliases.items() if names and name not in found}:
        document["aliases"] = others
    for name, part in found.items():
        written = _Writer(part, modules).part()
        if name == PROGRAM:
            document["program"] = {"name": "het programma", **written} if len(found) > 1 else written
        else:
            own = {"aliases": aliases[name]} if aliases.get(name) else {}
            document.setdefault(_SECTIONS[part.kind], {})[name] = own | written
    return yaml.dump(document, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1_000_000)


class _Writer:
    def __init__(self, part: DodonaPart, modules: list[str]) -> None:
        self.cases = part.cases
        self.modules = modules
        self.shared = _shared([version for case in part.cases for version in case.spelled_out()])

    def part(self) -> dict[str, Any]:
        written: dict[str, Any] = {"compare": _Flow(self.shared)} if self.shared else {}
        for key, hidden in (("cases", False), ("hidden", True)):
            items: list[Any] = []
            for item in (self._case(case) for case in self.cases if case.hidden == hidden):
                if isinstance(item, list) and items and isinstance(items[-1], list):
                    items[-1] += ["\n", *item] if len(item) > 1 else item
                else:
                    items.append(item)
            if items := ["".join(item) if isinstance(item, list) else item for item in items]:
                written[key] = items[0] if len(items) == 1 and isinstance(items[0], str) else items
        return written

    def _case(self, case: DodonaCase) -> list[str] | dict[str, Any]:
        """The session text of each step, where that is all; else the long form."""
        first, *others = case.spelled_out()
        written = self._long_form(first)
        alternatives = [other for other in map(self._long_form, others) if other != written]
        if alternatives:
            return written | {"or": alternatives}
        if list(written) == ["session"] and _stands_alone(first, written["session"]):
            return _session(first) or written
        return written

    def _long_form(self, case: DodonaCase) -> dict[str, Any]:
        written: dict[str, Any] = {} if case.stdin is None else {"stdin": case.stdin}
        if case.files:
            written["files"] = dict(case.files)
        if lines := _session(case):
            written["session"] = "".join(lines)
        elif len(case.steps) == 1:
            written |= self._step(case.steps[0])
        else:
            written["steps"] = list(map(self._step, case.steps))
        if case.writes:
            written["writes"] = dict(case.writes)
        own = {
            key: value for key, value in _settings(case).items() if value != self.shared.get(key, _DEFAULTS.get(key))
        }
        return written | ({"compare": _Flow(own)} if own else {})

    def _step(self, step: DodonaStep) -> dict[str, Any]:
        # A check gets the text as it stands; a comparison does not mind a missing line end.
        stdout, stderr = (text if step.check else _short(text) for text in (step.stdout, step.stderr))
        written = {
            "call": step.call,
            "args": list(step.args) or None,
            "stdout": stdout,
            "stderr": stderr,
            "returns": step.returns,
            "raises": step.raises,
            "exit_code": step.exit_code,
            "check": step.check
            and {"file": CHECKS, "function": step.check.function, "data": step.check.data, "modules": self.modules},
        }
        return {key: value for key, value in written.items() if value is not None} or {"args": []}


def _short(text: str | None) -> str | None:
    return text.removesuffix("\n") if text and text.strip() and text.count("\n") == 1 else text


def _session(case: DodonaCase) -> list[str] | None:
    """Each step as session text, if reading that back gives the same step."""
    lines = []
    for step in case.steps:
        if step.call is None or step.check or step.stderr is not None:
            return None
        shown = _shown(step)
        if shown is None or _UNPRINTABLE.search(step.call + shown):
            return None
        prints = "  # prints" if step.stdout and not step.raises else ""
        body = re.sub(r"(?m)^(?=\n+\Z)", "<BLANKLINE>", shown)
        lines.append(">>> " + step.call.replace("\n", "\n... ") + f"{prints}\n{body}")
        try:
            (entry,) = session.entries(lines[-1], 1)
        except (session.SessionError, ValueError):
            return None
        if (entry.source, entry.text or "", entry.prints, entry.hint) != (step.call, shown, bool(prints), None):
            return None
    return lines if any(map(_shown, case.steps)) else None


_UNPRINTABLE = re.compile("[^\n\x20-\x7e\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\U00010000-\U0010fffe]| \n")


def _shown(step: DodonaStep) -> str | None:
    if step.raises:
        return None if step.stdout or step.returns else f"Traceback (most recent call last):\n{step.raises}\n"
    if step.stdout:
        fits = step.returns in (None, "None") and step.stdout.endswith("\n") and "Traceback (" not in step.stdout
        return step.stdout if fits else None
    if step.stdout is not None:
        return None
    if step.returns is None:
        return ""
    return f"{step.returns}\n" if literal(step.returns) is not None else None


def _stands_alone(case: DodonaCase, written: str) -> bool:
    """Among other cases, the same steps would be read as one case again."""
    groups = session.grouped(session.entries(written, 1))
    return len(groups) == 1 and len(groups[0]) == len(case.steps) and bool(_shown(case.steps[-1]))


def _settings(case: DodonaCase) -> dict[str, Any]:
    """Those that make a difference to this case. None stands for a setting that must stay off."""
    texts = [text for step in case.steps for text in (step.stdout, step.stderr) if text is not None]
    texts += case.writes.values()
    results = [step.returns for step in case.steps if step.returns]
    keys = ["whitespace", "capitals", "prompts", "order"] if texts else []
    if any(re.search(r"\d", text) for text in texts) or any(map(snippets.has_float, results)):
        keys += ["decimals", "tolerance"]
    if any(result[0] in "[({" for result in results):
        keys.append("types")
    return {key: case.compare.get(key, _DEFAULTS.get(key)) for key in keys}


def _shared(cases: list[DodonaCase]) -> dict[str, Any]:
    """The settings for the part: what most cases want, where the others can overrule it."""
    votes: dict[str, Counter[Any]] = {}
    for case in cases:
        for key, value in _settings(case).items():
            votes.setdefault(key, Counter())[value] += 1
    chosen = {key: values.most_common(1)[0][0] for key, values in votes.items() if None not in values}
    return {key: value for key, value in chosen.items() if value != _DEFAULTS.get(key)}


class _Flow(dict[str, Any]):
    """A mapping on one line."""


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def generate_anchor(self, node: yaml.Node) -> str:
        """The list of the checks' modules is the only thing that is written more than once."""
        return "modules"


def _text_node(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    style = '"' if _UNPRINTABLE.search(text) or not text.strip() else "|" if "\n" in text else None
    if style is None and "'" in text and '"' not in text and (text[0] in "'[{" or ": " in text):
        style = '"'  # In single quotes, each of Python's own would be doubled.
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _list_node(dumper: yaml.SafeDumper, items: list[Any]) -> yaml.Node:
    flat = all(isinstance(item, str) and "\n" not in item for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=flat)


_Dumper.add_representer(str, _text_node)
_Dumper.add_representer(list, _list_node)
_Dumper.add_representer(_Flow, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True))
