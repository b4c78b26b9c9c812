"""Reads a suite of TESTed: tabs of contexts of test cases. A context is a case here, and a test case is a step."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from grader.dodona import languages, snippets
from grader.dodona.draft import AdapterCheck, DodonaCase, DodonaExercise, DodonaStep, Unsupported, as_lines
from grader.dodona.source import MAX_SUITE, Activity, merged, section, working_name
from grader.dodona.tested import json as tested_json
from grader.dodona.tested import yaml as tested_yaml
from grader.dodona.tested.oracles import Oracles
from grader.dodona.tested.values import TypedValue, from_text, from_yaml, to_python
from grader.dodona.tested.yaml import Scalar, Tagged

_EVERYWHERE = {"config", "files", "definitions", "translations", "description"}
_KEYS = {
    "suite": {"tabs", "units", "namespace", "language", "disable_optimizations"},
    "tab": {"tab", "unit", "hidden", "contexts", "cases", "testcases", "scripts"},
    "context": {"context", "testcases", "script", "before", "after"},
    "test case": {"expression", "statement", "stdin", "arguments", "input_files", "output_files", "file"}
    | {"return", "return_raw", "return-raw", "stdout", "stderr", "exception", "exit_code"},
}
_OPTIONS = {"ignoreWhitespace", "caseInsensitive", "tryFloatingPoint", "applyRounding", "roundTo", "mode"}


def read(activity: Activity, name: str, draft: DodonaExercise) -> None:
    path = f"evaluation/{name}"
    load = tested_yaml.load if name.lower().endswith((".yaml", ".yml")) else tested_json.load
    suite = load(activity.text(path, MAX_SUITE), path)
    oracles = Oracles(activity, draft)
    versions = {
        language: _Reader(activity, draft, oracles).cases(tested_yaml.in_language(suite, language, {}))
        for language in tested_yaml.languages(suite)[: languages.MAX_LANGUAGES] or [""]
    }
    cases = languages.combine(versions, draft)
    draft.cases += cases if draft.together else [piece for case in cases for piece in _independent(case)]


class _ExpectedOutput(NamedTuple):
    """What a test case expects on standard output or standard error."""

    text: str | None = None
    as_number: str | None = None
    """What TESTed makes of it, where YAML took it for a number."""
    oracle: str | None = None


class _Reader:
    def __init__(self, activity: Activity, draft: DodonaExercise, oracles: Oracles) -> None:
        self.activity = activity
        self.draft = draft
        self.oracles = oracles
        self.namespace = "submission"
        self.verbatim = False
        self.strings_are_code = False
        self.compare: dict[str, Any] = {}
        """Of the context that is being read; likewise `kinds`, the types in its results."""
        self.kinds: set[str] = set()

    def cases(self, suite: Any) -> list[DodonaCase]:
        if isinstance(suite, dict) and suite.keys() & {"tab", "unit"}:
            suite = [suite]
        root = self._level({"tabs": suite} if isinstance(suite, list) else suite, "suite")
        self.namespace = _text(root.get("namespace") or "submission")
        self.verbatim = root.get("language") not in (None, "tested")
        # In an older dialect of TESTed, a result in quotes is Python, and `!v` marks a plain value.
        self.strings_are_code = _has_tag(suite, "v")
        cases = []
        for number, tab in enumerate(_items(root, "tabs", "units"), 1):
            tab = self._level(tab, "tab")
            name = _text(tab.get("tab") or tab.get("unit") or str(number))
            contexts = _items(tab, "contexts", "cases")
            contexts += [{"testcases": [testcase]} for testcase in _items(tab, "testcases", "scripts")]
            config = merged(section(root, "config"), section(tab, "config"))
            for position, context in enumerate(contexts, 1):
                try:
                    case = self._context(self._level(_nested(context), "context"), config)
                    # `hidden` only folds a tab away while all in it passes, so its cases are no secret.
                    cases.append(replace(case, tab=name))
                except Unsupported as error:
                    self.draft.lose(f"Tab {name}, context {position} is left out: {error}.")
        return cases

    def _level(self, data: Any, level: str) -> dict[Any, Any]:
        if not isinstance(data, dict):
            raise Unsupported(f"a {level} must be a mapping")
        for key in data:
            if key not in _KEYS[level] and key not in _EVERYWHERE:
                self.draft.lose(f"The key `{key}` of a {level} is not known here, and is ignored.")
        if data.get("description") or data.get("context"):
            self.draft.remark("Reports show a case's own call or input, not the description that the suite gives it.")
        return data

    def _context(self, context: dict[Any, Any], config: dict[Any, Any]) -> DodonaCase:
        config = merged(config, section(context, "config"))
        self.compare, self.kinds = {}, set()
        testcases = [self._level(testcase, "test case") for testcase in _items(context, "testcases", "script")]
        if not testcases:
            raise Unsupported("it has no test cases")
        steps, stdin, files = [], None, {}
        writes: dict[str, str] = {}
        for testcase in testcases:
            own = merged(config, section(testcase, "config"))
            if (given := testcase.get("stdin")) is not None:
                stdin = (stdin or "") + as_lines(self._content(given))
            for file in _items(testcase, "input_files"):
                files[_path(file)] = self._content(file)
            written, oracle = self._written(testcase, own)
            writes |= written
            steps += self._steps(testcase, own, oracle)
        before, after = (
            [DodonaStep(self._code(context[key], verbatim=True))] if context.get(key) else []
            for key in ("before", "after")
        )
        if "sequence" in self.kinds and not self.kinds & {"list", "tuple"}:
            self.compare["types"] = "sequences"
            steps = [replace(step, otherwise=None) if _only_tuples(step) else step for step in steps]
        return DodonaCase(tuple(before + steps + after), stdin, files, writes, self.compare)

    def _steps(self, testcase: dict[Any, Any], config: dict[Any, Any], file_oracle: str | None) -> list[DodonaStep]:
        source = testcase.get("expression", testcase.get("statement"))
        call = None if source is None else self._code(source, verbatim=self.verbatim)
        oracles = {"files": file_oracle}
        stdout, stderr = (self._printed(testcase.get(key), section(config, key)) for key in ("stdout", "stderr"))
        oracles |= {"stdout": stdout.oracle, "stderr": stderr.oracle}
        value, oracles["return"] = self._result(testcase)
        is_secret = (
            value
            and oracles["return"] in self.oracles.hiding_expected
            and snippets.is_literal(snippets.expression(value.show()))
        )
        if any(oracles.values()) and not is_secret:
            self.draft.remark("Reports show a custom check's messages, beside the suite's own expected value.")
        step = self._with_ending(DodonaStep(call, stdout=stdout.text, stderr=stderr.text), testcase, value)
        other = replace(
            step, stdout=stdout.as_number or step.stdout, returns=value.show("tuple") if value else step.returns
        )
        if is_secret:
            # The check words the expected value itself, maybe to keep it secret, so no report may show it.
            oracles["expected"], step = step.returns, replace(step, returns=None)
        if call and step.stdout and not snippets.names(call).calls and not _calls_method(call):
            # Looking at a variable prints nothing: this is what the file printed when it was loaded.
            printing = DodonaStep(stdout=step.stdout, check=_check({"stdout": oracles.pop("stdout")}))
            return [printing, replace(step, stdout=None, check=_check(oracles))]
        if check := _check(oracles):
            return [replace(step, check=check)]
        return [step if other == step else replace(step, otherwise=other)]

    def _with_ending(self, step: DodonaStep, testcase: dict[Any, Any], value: TypedValue | None) -> DodonaStep:
        """With its result, exception or exit code."""
        step = replace(step, raises=_exception(testcase.get("exception")))
        if section(testcase, "exception").get("oracle", "builtin") != "builtin":
            self.draft.lose(f"The custom check of an exception is left out; any `{step.raises}` passes.")
        if testcase.get("exit_code") is not None:
            step = self._with_exit_code(step, testcase["exit_code"])
        if step.call is None:
            arguments = tuple(map(_text, _items(testcase, "arguments")))
            step = replace(step, args=arguments, stdout="" if testcase.get("stdout") is None else step.stdout)
            self.compare.setdefault("whitespace", "inner")
        elif value is not None:
            step = replace(step, returns=value.show())
        elif (
            "expression" in testcase
            and snippets.names(step.call).expression
            and not step.raises
            and not _only_makes(step)
        ):
            step = replace(step, returns="None")
        return step

    def _with_exit_code(self, step: DodonaStep, stated: Any) -> DodonaStep:
        if not isinstance(stated, Scalar) or type(stated.value) is not int:
            raise Unsupported("`exit_code` must be a whole number")
        if step.call is not None and stated.value:
            raise Unsupported("it expects a call to end the program")
        return step if step.call is not None else replace(step, exit_code=stated.value)

    def _code(self, source: Any, *, verbatim: bool) -> str:
        if isinstance(source, Tagged):
            source = source.value
        if isinstance(source, dict):
            if "python" not in source:
                raise Unsupported("it has no code for Python")
            source, verbatim = source["python"], True
        return to_python(_text(source), self.namespace, verbatim=verbatim)

    def _result(self, testcase: dict[Any, Any]) -> tuple[TypedValue | None, str | None]:
        raw = testcase.get("return_raw", testcase.get("return-raw"))
        stated: Any = testcase.get("return") if raw is None else raw
        if stated is None:
            return None, None
        oracle = None
        if isinstance(stated, Tagged) and stated.tag == "oracle" and isinstance(stated.value, dict):
            oracle, stated = self.oracles.of(stated.value), stated.value.get("value")
        elif isinstance(stated, dict) and "value" in stated and stated.keys() & {"oracle", "evaluator"}:
            oracle, raw, stated = self.oracles.of(stated), stated, stated["value"]
        try:
            is_code = isinstance(stated, str) and (raw is not None or self.strings_are_code)
            value = from_text(stated) if is_code else from_yaml(stated)
        except Unsupported:
            if not isinstance(stated, str):
                raise
            value = from_yaml(stated)
        self.kinds |= value.kinds()
        return value, oracle

    def _printed(self, stated: Any, options: dict[Any, Any]) -> _ExpectedOutput:
        if stated is None or (isinstance(stated, Tagged) and stated.tag == "ignored"):
            return _ExpectedOutput()
        oracle = None
        if isinstance(stated, Tagged) and stated.tag == "oracle":
            stated = stated.value
        if isinstance(stated, dict):
            oracle, options = self.oracles.of(stated), merged(options, section(stated, "config"))
            stated = stated.get("data", stated.get("content", ""))
        text = self._content(stated)
        self._take_options(options, text)
        ended = as_lines(text) if _on(options.get("normalizeTrailingNewlines"), default=True) else text
        return _ExpectedOutput(ended, as_lines(str(stated.value)) if isinstance(stated, Scalar) else None, oracle)

    def _written(self, testcase: dict[Any, Any], config: dict[Any, Any]) -> tuple[dict[str, str], str | None]:
        stated = testcase.get("output_files", testcase.get("file"))
        if stated is None:
            return {}, None
        channel = stated if isinstance(stated, dict) else {"data": stated}
        if "location" in channel:
            files = [{"path": channel["location"], "content": Tagged("path", channel.get("content"))}]
        else:
            files = _items(channel, "data")
        options = section(config, "file") | section(config, "output_files") | section(channel, "config")
        writes = {_path(file): self._content(file) for file in files}
        for text in writes.values():
            self._take_options(options, text)
        return writes, self.oracles.of(channel)

    def _content(self, stated: Any) -> str:
        if isinstance(stated, dict):
            if stated.get("content") is not None:
                content = stated["content"]
                return self._content(content) if isinstance(content, Tagged) else as_lines(_text(content))
            stated = Tagged("path", stated.get("path"))
        if isinstance(stated, Tagged) and stated.tag == "path":
            name = _text(stated.value)
            in_workdir = not self.activity.has(f"evaluation/{name}") and self.activity.has(f"workdir/{name}")
            return self.activity.text(f"workdir/{name}" if in_workdir else f"evaluation/{name}")
        return _text(stated)

    def _take_options(self, options: dict[Any, Any], text: str) -> None:
        for key in options.keys() - _OPTIONS - {"normalizeTrailingNewlines"}:
            self.draft.lose(f"The option `{key}` has no counterpart, and is ignored.")
        self.compare.setdefault("whitespace", "inner")
        if _on(options.get("ignoreWhitespace")):
            self.compare["whitespace"] = "trailing"
        if _on(options.get("caseInsensitive")):
            self.compare["capitals"] = "ignore"
        pieces = text.splitlines() if options.get("mode") == "line" else [text]
        if _on(options.get("tryFloatingPoint")) and (numbers := [abs(n) for n in map(_float, pieces) if n is not None]):
            self.compare["whitespace"] = "collapse"
            decimals = options.get("roundTo")
            if _on(options.get("applyRounding")):
                self.compare["decimals"] = int(max(0, min(15, decimals.value))) if isinstance(decimals, Scalar) else 3
            else:
                self.compare["tolerance"] = 1e-9 * 10 ** math.ceil(math.log10(max(*numbers, 1)))


def _nested(context: Any) -> Any:
    """In TESTed's first years, a context held its first test case itself."""
    if not isinstance(context, dict) or not (
        own := {key: context[key] for key in context if key in _KEYS["test case"]}
    ):
        return context
    others = {key: value for key, value in context.items() if key not in own}
    return others | {"testcases": [own, *_items(context, "testcases")]}


def _independent(case: DodonaCase) -> list[DodonaCase]:
    """A context that is only a list of calls earns its points call by call."""
    if case.stdin is not None or case.files or case.writes or case.alternatives:
        return [case]
    found = [snippets.names(step.call) for step in case.steps if step.call and not step.silent]
    if len(found) < len(case.steps) or any(names.binds or names.owners for names in found):
        return [case]
    # Calls without arguments, or the same call twice, may well depend on each other.
    calls = {step.call for step in case.steps}
    if len(calls) < len(found) or len({names.calls for names in found}) > 1 or not found[0].calls:
        return [case]
    return [replace(case, steps=(step,)) for step in case.steps]


def _only_makes(step: DodonaStep) -> bool:
    """A constructor gives an object, which a suite has no way to state."""
    return not step.stdout and snippets.is_class_name(snippets.outermost_call(step.call or ""))


def _only_tuples(step: DodonaStep) -> bool:
    return step.otherwise is not None and step.otherwise.stdout == step.stdout


def _calls_method(call: str) -> bool:
    return bool(snippets.names(call).owners) and "(" in call


def _check(oracles: dict[str, str | None]) -> AdapterCheck | None:
    entries = [f"{channel!r}: {oracle}" for channel, oracle in oracles.items() if oracle]
    return AdapterCheck("tested", "{" + ", ".join(entries) + "}") if entries else None


def _exception(stated: Any) -> str | None:
    if stated is None:
        return None
    if not isinstance(stated, dict):
        return f"Exception: {_text(stated)}"
    name = _text(section(stated, "types").get("python", "Exception"))
    return name if stated.get("message") is None else f"{name}: {_text(stated['message'])}"


def _items(data: dict[Any, Any], *keys: str) -> list[Any]:
    items = []
    for key in keys:
        if not isinstance(found := data.get(key) or [], list):
            raise Unsupported(f"`{key}` must be a list")
        items += found
    return items


def _path(file: Any) -> str:
    return working_name(_text(file.get("path") if isinstance(file, dict) else file))


def _text(data: Any) -> str:
    if isinstance(data, Scalar):
        return data.text
    if not isinstance(data, str):
        raise Unsupported("it has a list, a mapping or nothing where text belongs")
    return data


def _on(flag: Any, default: bool = False) -> bool:
    return bool(flag.value) if isinstance(flag, Scalar) else default


def _float(text: str) -> float | None:
    try:
        return float(text) if abs(float(text)) < 1e300 else None
    except ValueError:
        return None


def _has_tag(data: Any, tag: str) -> bool:
    if isinstance(data, Tagged):
        return data.tag == tag or _has_tag(data.value, tag)
    items = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return any(_has_tag(item, tag) for item in items)
