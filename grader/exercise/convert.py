"""Nodes to the types of `schema`.

The wanted type decides how a value is read, not YAML's guess: where text is wanted, `no`, `007` and `1.10` stay text.
"""

import difflib
import re
from collections.abc import Iterable
from typing import Any, TypeVar

import yaml
from msgspec import inspect

from grader.model.errors import Problem

T = TypeVar("T")

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = r"[-+]?([0-9]{1,20}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?"
_NODE_TYPES = {
    yaml.MappingNode: (inspect.StructType, inspect.DictType),
    yaml.SequenceNode: (inspect.ListType,),
    yaml.ScalarNode: (inspect.StrType, inspect.IntType, inspect.FloatType, inspect.BoolType, inspect.LiteralType),
}


class Located(str):
    """Text that knows the line of its first character, and in which of YAML's styles it was written."""

    line = 1
    style = ""


class Converter:
    def __init__(self, file: str) -> None:
        self.file = file
        self.problems: list[Problem] = []
        self._lines: dict[int, tuple[int, object]] = {}

    def convert(self, node: yaml.Node, kind: type[T]) -> T | None:
        """What is wrong goes into `problems` and is left out, so that the rest can still be checked."""
        value: T | None = self._value(node, inspect.type_info(kind), "the file")
        return value

    def line(self, value: object) -> int | None:
        """Where a text or a struct that `convert` made begins."""
        return value.line if isinstance(value, Located) else self._lines.get(id(value), (None,))[0]

    def place(self, struct: T, line: int) -> T:
        self._lines[id(struct)] = (line, struct)  # Kept alive, so that its id stays its own.
        return struct

    def _wrong(self, node: yaml.Node, message: str) -> None:
        self.problems.append(Problem(self.file, node.start_mark.line + 1, message))

    def _value(self, node: yaml.Node, wanted: inspect.Type, name: str) -> Any:
        options = _options(wanted)
        fitting = next((option for option in options if isinstance(option, _NODE_TYPES[type(node)])), None)
        if not node.tag.startswith("tag:yaml.org") or "python/" in node.tag:
            return self._wrong(node, f"YAML takes the start of {name} for a tag; put the value in quotes")
        if isinstance(fitting, inspect.StructType):
            return self._struct(node, fitting, name)
        if isinstance(fitting, inspect.DictType):
            pairs = [
                (
                    self._value(key, fitting.key_type, f"a key of {name}"),
                    self._value(item, fitting.value_type, f"`{text}`"),
                )
                for text, (key, item) in self._pairs(node).items()
            ]
            return dict(pair for pair in pairs if None not in pair)
        if isinstance(fitting, inspect.ListType):
            items = (self._value(item, fitting.item_type, f"an item of {name}") for item in node.value)
            return [item for item in items if item is not None]
        if fitting:
            return self._scalar(node, fitting, name)
        if isinstance(options[0], inspect.StructType) and _is_empty(node):
            return self._struct(yaml.MappingNode(node.tag, [], node.start_mark), options[0], name)
        return self._wrong(node, _wrong_shape(node, options[0], name))

    def _pairs(self, node: yaml.Node) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        pairs: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                self._wrong(key, "YAML takes this for a key with brackets; put the value in quotes")
            elif key.value == "<<":
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if isinstance(source, yaml.MappingNode):
                        merged = self._pairs(source) | merged
                    else:
                        self._wrong(source, "`<<` can only merge keys with their values")
            elif key.value in pairs:
                first = pairs[key.value][0].start_mark.line + 1
                self._wrong(key, f"duplicate key `{key.value}`, also on line {first}; merge the two or remove one")
            else:
                pairs[key.value] = (key, value)
        return merged | pairs

    def _struct(self, node: yaml.Node, wanted: inspect.StructType, name: str) -> Any:
        fields = {field.encode_name: field for field in wanted.fields}
        values = {}
        for text, (key, value) in self._pairs(node).items():
            if not (field := fields.get(text)):
                self._wrong(key, f"unknown key `{text}` in {name}; {_mend_for_key(text, fields)}")
            elif not _is_empty(value) or field.required or text in ("generate", "stdin", "stdout", "stderr"):
                values[field.name] = self._value(value, field.type, f"`{text}`")
        for text, field in fields.items():
            if field.required and field.name not in values:
                example = "`format: 1`" if text == "format" else f"the key `{text}`"
                return self._wrong(node, f"{name} needs {example}")
        if any(field.required and values[field.name] is None for field in wanted.fields):
            return None
        right = {name: value for name, value in values.items() if value is not None}
        return self.place(wanted.cls(**right), node.start_mark.line + 1)

    def _scalar(self, node: Any, wanted: inspect.Type, name: str) -> Any:
        text = node.value
        if isinstance(wanted, inspect.StrType):
            located = Located(text)
            located.style = node.style or ""
            located.line = node.start_mark.line + (2 if located.style in ("|", ">") else 1)
            return located
        if isinstance(wanted, inspect.LiteralType):
            choices = {str(choice): choice for choice in wanted.values}
            if text in choices:
                return choices[text]
            if name == "`format`" and text.isdigit():
                return self._wrong(node, f"this grader reads format 1, not {text}; write `format: 1` or upgrade it")
            return self._wrong(node, f"{name} cannot be `{text}`; {suggestion(text, choices)}")
        if isinstance(wanted, inspect.IntType | inspect.FloatType):
            return self._number(node, wanted, name)
        if text.lower() in _TRUTH:
            return _TRUTH[text.lower()]
        return self._wrong(node, f"{name} must be `true` or `false`, not `{text}`")

    def _number(self, node: yaml.Node, wanted: inspect.IntType | inspect.FloatType, name: str) -> Any:
        text = node.value
        if not re.fullmatch(_NUMBER, text):
            mend = f"; write `{text.replace(',', '.')}`" if re.fullmatch(r"\d+,\d+", text) else ""
            return self._wrong(node, f"{name} must be a number, not `{text}`{mend}")
        number = float(text)
        if wanted.ge is not None and number < wanted.ge:
            return self._wrong(node, f"{name} must be at least {wanted.ge}, not {text}")
        if wanted.le is not None and number > wanted.le:
            return self._wrong(node, f"{name} must be at most {wanted.le}, not {text}")
        if isinstance(wanted, inspect.FloatType):
            return number
        return int(number) if number.is_integer() else self._wrong(node, f"{name} must be a whole number, not {text}")


def suggestion(typed: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    swapped = [choice for choice in choices if sorted(choice) == sorted(typed.lower())]
    if close := swapped or difflib.get_close_matches(typed.lower(), choices, 1):
        return f"did you mean `{close[0]}`?"
    return "choose from " + ", ".join(f"`{choice}`" for choice in choices)


def _options(wanted: inspect.Type) -> list[inspect.Type]:
    if isinstance(wanted, inspect.Metadata):
        return _options(wanted.type)
    if isinstance(wanted, inspect.UnionType):
        return [option for member in wanted.types for option in _options(member)]
    return [] if isinstance(wanted, inspect.NoneType) else [wanted]


def _is_empty(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.value == "" and not node.style


def _mend_for_key(key: str, known: Iterable[str]) -> str:
    if re.search(r"^\d|[)\]]$", key):
        return "between { } a comma ends the value, so put that value in quotes, or write a decimal point"
    if ":" in key:
        return "put a space after the colon"
    return suggestion(key, known)


def _wrong_shape(node: yaml.Node, wanted: inspect.Type, name: str) -> str:
    forms: dict[type, str] = {yaml.MappingNode: "keys with values", yaml.SequenceNode: "a list"}
    read = forms.get(type(node), "plain text")
    if isinstance(wanted, inspect.StrType):
        return f"{name} must be text, but YAML reads it as {read}; put it in quotes"
    if isinstance(wanted, inspect.ListType):
        example = node.value if isinstance(node, yaml.ScalarNode) else "a, b"
        return f"{name} must be a list, but YAML reads it as {read}; write `[{example}]`"
    if isinstance(wanted, inspect.StructType | inspect.DictType):
        return f"{name} must hold `key: value` lines, but YAML reads it as {read}; check the colons and the indentation"
    return f"{name} must be a single value, but YAML reads it as {read}"
