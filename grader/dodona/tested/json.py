"""TESTed's JSON plans, in the spellings of several years, turned into the structure of its YAML."""

import json
from typing import Any

from grader.dodona.draft import Unsupported
from grader.dodona.tested.values import TYPES, class_name, from_yaml
from grader.dodona.tested.yaml import Scalar, Tagged


def load(text: str, name: str) -> dict[str, Any]:
    try:
        plan = json.loads(text)
        return {"namespace": plan.get("namespace"), "language": "python", "tabs": list(map(_tab, plan["tabs"]))}
    except (ValueError, RecursionError) as error:
        raise Unsupported(f"{name} is not valid JSON: {error}") from None
    except (LookupError, TypeError, AttributeError) as error:
        raise Unsupported(f"{name} is not a plan of TESTed ({type(error).__name__}: {error})") from None


def _tab(tab: Any) -> dict[str, Any]:
    contexts = list(tab.get("contexts", []))
    for run in tab.get("runs", []):
        contexts += [{"context_testcase": run["run"]}] if "run" in run else []
        contexts += run.get("contexts", [])
    converted = [context for context in map(_context, contexts) if context["testcases"]]
    return {"tab": tab.get("name"), "contexts": converted}


def _context(context: Any) -> dict[str, Any]:
    main = context.get("context_testcase") or {}
    testcases = [main] if main.get("input", {}).get("main_call") else []
    converted: dict[str, Any] = {"testcases": list(map(_testcase, testcases + context.get("testcases", [])))}
    for key in ("before", "after"):
        if extra := context.get(key, {}).get("python"):
            converted[key] = _text(extra)
    return converted


def _testcase(testcase: Any) -> dict[str, Any]:
    given, output = testcase.get("input", {}), testcase.get("output", {})
    converted: dict[str, Any]
    if isinstance(given, str) or given.keys() & {"type", "variable", "literals"}:
        converted = {"statement" if output.get("result") == "ignored" else "expression": _code(given)}
    else:
        stdin = given.get("stdin")
        converted = {"arguments": _data(given.get("arguments", []))}
        converted["stdin"] = {"content": _text(stdin)} if isinstance(stdin, dict) else None
    for key, channel in output.items():
        if channel == "ignored" and key == "stdout":
            converted[key] = Tagged("ignored", None)
        elif not isinstance(channel, dict):
            continue
        elif key in ("stdout", "stderr"):
            converted[key] = {"data": _text(channel), **_oracle(channel)}
        elif key == "result":
            converted["return"] = Tagged("oracle", {"value": _value(channel.get("value")), **_oracle(channel)})
        elif key == "exception":
            converted[key] = _data(channel.get("exception") or {}) | {"oracle": _oracle(channel)["oracle"]}
        elif key == "exit_code":
            converted[key] = _data(channel.get("value", 0))
        elif key == "file":
            converted[key] = {"content": channel["expected_path"], "location": channel["actual_path"]}
            converted[key] |= _oracle(channel)
        else:
            converted[key] = _data(channel)
    return converted


def _oracle(channel: Any) -> dict[str, Any]:
    oracle = channel.get("oracle") or channel.get("evaluator") or {}
    kind = oracle.get("type", "builtin")
    if kind in ("programmed", "custom_check"):
        return {
            "oracle": "custom_check",
            **oracle["function"],
            "arguments": list(map(_value, oracle.get("arguments", []))),
        }
    return {"oracle": kind, "config": _data(oracle.get("options", {}))}


def _text(text: Any) -> Any:
    content = text.get("data", text.get("content"))
    return Tagged("path", content) if text.get("type") == "file" else content


def _value(value: Any) -> Any:
    if value is None:
        return None
    kind, data = value["type"], value.get("data")
    if TYPES.get(kind) == "dict":
        if isinstance(data, dict):
            return {key: _value(item) for key, item in data.items()}
        return {Tagged("v", _value(pair["key"])): _value(pair["value"]) for pair in data}
    return Tagged(kind, list(map(_value, data)) if isinstance(data, list) else str(data))


def _code(node: Any) -> str:
    if isinstance(node, str):
        return node
    if "literals" in node:
        return str(node["literals"]["python"])
    if "variable" in node:
        return f"{node['variable']} = {_code(node['expression'])}"
    if "value" in node and "name" in node:
        return f"{node['name']}={_code(node['value'])}"
    if node["type"] in ("function", "namespace", "constructor", "property"):
        name = class_name(node["name"]) if node["type"] == "constructor" else str(node["name"])
        name = f"{_code(node['namespace'])}.{name}" if node.get("namespace") else name
        return name if node["type"] == "property" else f"{name}({', '.join(map(_code, node.get('arguments', [])))})"
    return from_yaml(_value(node)).show()


def _data(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _data(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_data, value))
    return Scalar(str(value), value) if isinstance(value, int | float) else value
