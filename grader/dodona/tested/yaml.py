"""Reads TESTed's YAML as data only: no tag makes an object, and a suite that would blow up is refused first."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from grader.dodona.draft import Unsupported
from grader.exercise import nodes
from grader.model.errors import ExerciseError

_STANDARD = "tag:yaml.org,2002:"
# Generators that write YAML 1.2 leave the dot out of 1e-05, and YAML 1.1 then takes it for text.
_EXPONENT = re.compile(r"-?\d+(\.\d+)?e[-+]\d+")


@dataclass(frozen=True)
class Scalar:
    """A number or boolean, with the text that was typed for it: `stdout: 007` is no seven."""

    text: str
    value: bool | int | float


@dataclass(frozen=True, eq=False)
class Tagged:
    tag: str
    value: Any


def load(text: str, name: str) -> Any:
    """Dicts, lists, text, None, Scalar and Tagged."""
    try:
        node = nodes.compose(text, name)
        return None if node is None else _data(node)
    except ExerciseError as error:
        raise Unsupported(str(error)) from None
    except (yaml.YAMLError, ValueError, LookupError) as error:
        raise Unsupported(f"{name} is not valid YAML: {str(error).splitlines()[0]}") from None


def _data(node: yaml.Node) -> Any:
    tag = node.tag.removeprefix(_STANDARD).removeprefix("!").removeprefix("python/")
    value: Any
    if isinstance(node, yaml.SequenceNode):
        value = [_data(item) for item in node.value]
    elif isinstance(node, yaml.MappingNode):
        value = {}
        for key, item in node.value:
            if key.tag == _STANDARD + "merge":
                for inherited in item.value if isinstance(item, yaml.SequenceNode) else [item]:
                    value = _mapping(_data(inherited)) | value
            else:
                name = _data(key)
                value[Tagged("tuple", name) if isinstance(name, list | dict) else name] = _data(item)
    elif node.tag.startswith(_STANDARD) and "python/" not in node.tag:
        return _scalar(node, tag)
    elif tag == "v" and isinstance(node, yaml.ScalarNode) and not node.style:
        resolved = yaml.resolver.Resolver().resolve(yaml.ScalarNode, node.value, (True, False))  # type: ignore[no-untyped-call]
        value = _scalar(node, resolved.removeprefix(_STANDARD))
    else:
        value = node.value
    return value if node.tag in (_STANDARD + "seq", _STANDARD + "map") else Tagged(tag, value)


def _mapping(value: Any) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise ValueError("`<<` takes a mapping")
    return value


def _scalar(node: Any, tag: str) -> Any:
    if tag == "null":
        return None
    if tag in ("int", "float", "bool"):
        return Scalar(node.value, getattr(yaml.constructor.SafeConstructor(), f"construct_yaml_{tag}")(node))
    if not node.style and _EXPONENT.fullmatch(node.value):
        return Scalar(node.value, float(node.value))
    return node.value


def languages(data: Any) -> list[str]:
    """The natural languages that the suite is written in, as they first appear."""
    found: list[str] = []
    if isinstance(data, Tagged):
        own = list(data.value) if data.tag == "natural_language" and isinstance(data.value, dict) else []
        found = own + languages(data.value)
    elif isinstance(data, dict):
        found = [language for words in _translations(data).values() for language in words]
        found += languages(list(data.values()))
    elif isinstance(data, list):
        found = [language for item in data for language in languages(item)]
    return [language for language in dict.fromkeys(found) if isinstance(language, str)]


def in_language(data: Any, language: str, words: dict[str, Any]) -> Any:
    """The suite with each `!natural_language` map and each `{{word}}` filled in."""
    if isinstance(data, Tagged):
        if data.tag == "natural_language" and isinstance(data.value, dict):
            return in_language(_pick(data.value, language), language, words)
        return Tagged(data.tag, in_language(data.value, language, words))
    if isinstance(data, dict):
        words = words | {word: _pick(texts, language) for word, texts in _translations(data).items()}
        return {key: in_language(value, language, words) for key, value in data.items()}
    if isinstance(data, list):
        return [in_language(item, language, words) for item in data]
    if isinstance(data, str) and words:
        return re.sub(r"\{\{ *(\w+) *\}\}", lambda m: _word(words.get(m[1]), m[0]), data)
    return data


def _word(translation: Any, default: str) -> str:
    return translation if isinstance(translation, str) and len(translation) <= 1000 else default


def _translations(data: dict[Any, Any]) -> dict[str, dict[Any, Any]]:
    words = data.get("translations")
    return {word: texts for word, texts in words.items() if isinstance(texts, dict)} if isinstance(words, dict) else {}


def _pick(texts: dict[Any, Any], language: str) -> Any:
    return texts.get(language, next(iter(texts.values()), None))
