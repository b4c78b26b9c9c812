"""The result as JSON: the stored Result with a `message` in each finding, so that it can be read back."""

import json
import math
import re
from typing import Any

import msgspec

from grader.model.base import Language
from grader.model.result import Result
from grader.report import wording


def report(result: Result, language: Language) -> str:
    return msgspec.json.format(encode(_with_messages(result, language)), indent=2) + "\n"


def staff_line(result: Result, language: Language, **extra: object) -> str:
    """One line of `results.jsonl`, without its line end. It keeps the hidden cases and the repairs."""
    return encode({"format": result.format, **extra, **_with_messages(result, language), **extra})


def read(text: str | bytes) -> Result:
    """The Result in a report or a staff line. Raises ValueError for anything else."""
    try:
        result = msgspec.json.decode(text.encode() if isinstance(text, str) else text, type=Result)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise ValueError(f"not a result: {error}") from None
    if result.format != 1:
        raise ValueError(f"not a result of format 1, but of format {result.format}")
    return result


def encode(data: object) -> str:
    """One line of ASCII that the strictest parser takes: no NaN, and no half of a surrogate pair."""
    text = json.dumps(data, separators=(",", ":"))
    if "\\ud" in text or "NaN" in text or "Infinity" in text:
        return json.dumps(_strict(data), separators=(",", ":"))
    return text


def schema() -> dict[str, Any]:
    """The JSON Schema of `check -f json` and of each line of `results.jsonl`."""
    made = msgspec.json.schema(Result)
    types = made["$defs"]
    result = types.pop("Result")
    # Results of the first release have neither of these, and are of the same format.
    result["required"] = [name for name in Result.__struct_fields__ if name not in ("cells", "provenance")]
    result["properties"] |= {
        "format": {"const": 1},
        "student": {"type": "string", "description": "In results.jsonl: the id from the LMS, or the file's name."},
        "name": {"type": ["string", "null"], "description": "In results.jsonl: the student's name."},
    }
    types["PartResult"]["required"] += ["findings", "cases"]
    types["Finding"]["properties"]["message"] = {"type": "string", "description": "Backticks mark code."}
    types["Finding"]["required"].append("message")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **result, "$defs": types}


def _with_messages(result: Result, language: Language) -> dict[str, Any]:
    data: dict[str, Any] = msgspec.to_builtins(result)
    owners = [(None, result.findings, data)]
    parts = [(part.name, part.findings, plain) for part, plain in zip(result.parts, data["parts"], strict=True)]
    for name, findings, owner in (*owners, *parts):
        for finding, plain in zip(findings, owner["findings"], strict=True):
            plain["message"] = wording.message(finding, name, language, result.cells).plain()
    return data


def _strict(data: object) -> object:
    match data:
        case str():
            return re.sub("[\ud800-\udfff]", "\ufffd", data)
        case float() if not math.isfinite(data):
            return str(data)
        case dict():
            return {_strict(key): _strict(item) for key, item in data.items()}
        case list() | tuple():
            return [_strict(item) for item in data]
    return data
