"""The files that each platform wants, as one zip."""

import base64
import json
import re
from pathlib import Path
from typing import NamedTuple

import jinja2
import msgspec
from msgspec.structs import replace

from grader.exercise.pack import dump
from grader.model.base import LANGUAGES, Language, in_language
from grader.model.suite import Suite
from grader.packs import builds as msgspec_builds
from grader.packs import runtime
from grader.packs.onsite.jobs import CODERUNNER_SUITE, SUITE
from grader.report import statement
from grader.report.message import visible
from grader.report.starter import starter

SECONDS = {"gradescope": 600, "vpl": 240, "coderunner": 30, "dodona": 60}
"""The time for one submission: the platform's default, or what the pack asks it for."""

_WITH_HIDDEN_CASES = (SUITE, CODERUNNER_SUITE, "vpl_evaluate.cases", "question.xml")
# What the grader's own processes take, on top of the exercise's limit.
_OWN_MB = 256
# Jobe limits addresses rather than memory, and libraries take many.
_JOBE_MB = 750
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class PackSpec(NamedTuple):
    suite: Suite
    folder: Path
    """Where the statement's pictures are."""
    platform: str
    language: Language
    seconds: int
    builds: dict[str, bytes]

    @property
    def memory_mb(self) -> int:
        return self.suite.limits.memory_mb + (_JOBE_MB if self.platform == "coderunner" else _OWN_MB)


def pack(spec: PackSpec) -> bytes:
    layout = {"gradescope": _gradescope, "vpl": _vpl, "coderunner": _coderunner, "dodona": _dodona}[spec.platform]
    program = runtime.archive(spec.platform, spec.language, spec.seconds, spec.builds)
    files = {"README.txt": _script("README.txt", spec), **layout(spec, program)}
    return runtime.zipped(files, private=[name for name in files if name.endswith(_WITH_HIDDEN_CASES)])


def file_name(suite: Suite) -> str:
    """The exercise's name, safe in a path: a pack states its own."""
    return re.sub(r"[^\w-]+", "_", suite.name).lstrip("-") or "exercise"


def _gradescope(spec: PackSpec, program: bytes) -> dict[str, bytes]:
    scripts = {name: _script(name, spec) for name in ("setup.sh", "run_autograder")}
    return {**scripts, runtime.NAME: program, SUITE: _cases(spec)}


def _vpl(spec: PackSpec, program: bytes) -> dict[str, bytes]:
    # VPL sends any other file along with a student's own Run and Debug too.
    cases = base64.encodebytes(_cases(spec))
    return {"vpl_evaluate.sh": _script("vpl_evaluate.sh", spec), "vpl_evaluate.cases": cases, runtime.NAME: program}


def _coderunner(spec: PackSpec, program: bytes) -> dict[str, bytes]:
    support = {runtime.NAME: program, CODERUNNER_SUITE: _cases(spec)}
    template = _script("template.twig", spec, answer=f"{file_name(spec.suite)}.py")
    question = _script(
        "question.xml",
        spec,
        statement=_statement(spec, spec.language),
        starter=starter(spec.suite, spec.language),
        template=template.decode(),
        support={name: base64.b64encode(content).decode() for name, content in support.items()},
    )
    return {"question.xml": _NOT_XML.sub("\ufffd", question.decode()).encode(), "template.twig": template, **support}


def _dodona(spec: PackSpec, program: bytes) -> dict[str, bytes]:
    suite = spec.suite
    config = {
        "type": "exercise",
        "programming_language": "python",
        "access": "private",
        "description": {
            "names": {language: in_language(suite.title, language) or suite.name for language in LANGUAGES}
        },
        "evaluation": {"handler": "grader", "time_limit": spec.seconds, "memory_limit": spec.memory_mb * 1_000_000},
    }
    exercise = {"config.json": json.dumps(config, indent=2).encode() + b"\n", f"evaluation/{SUITE}": _cases(spec)}
    for language in LANGUAGES:
        exercise[f"description/description.{language}.html"] = _statement(spec, language).encode()
        exercise[f"description/boilerplate/boilerplate.{language}"] = starter(suite, language).encode()
    judge = {"judge/run": _script("run", spec), "judge/config.json": b"{}\n", f"judge/{runtime.NAME}": program}
    return judge | {f"exercises/{file_name(suite)}/{name}": content for name, content in exercise.items()}


def _cases(spec: PackSpec) -> bytes:
    return dump(replace(spec.suite, statement={}, starter=None))


def _statement(spec: PackSpec, language: Language) -> str:
    return str(statement.body(spec.suite, language, spec.folder)).strip() + "\n"


def _script(name: str, spec: PackSpec, **fields: object) -> bytes:
    # Other brackets than the usual, which are CodeRunner's in its template.
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("scripts")),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<<",
        variable_end_string=">>>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
        autoescape=name.endswith(".xml"),
    )
    environment.filters["literal"] = ascii
    text = environment.get_template(name).render(
        spec=spec,
        name=file_name(spec.suite),
        title=visible(in_language(spec.suite.title, spec.language) or spec.suite.name),
        pythons=msgspec_builds.described(spec.builds),
        msgspec=f"msgspec=={msgspec.__version__}",
        last_resort=lambda reason: runtime.last_resort(reason, spec.platform, spec.language).rstrip("\n"),
        **fields,
    )
    return text.encode(errors="replace")
