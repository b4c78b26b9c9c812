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
from grader.model.base import Language, in_language
from grader.model.suite import Suite
from grader.packs import builds as msgspec_builds
from grader.packs import runtime
from grader.packs.onsite.jobs import CODERUNNER_SUITE, SUITE
from grader.report import statement
from grader.report.message import visible
from grader.report.starter import starter

SECONDS = {"gradescope": 600, "vpl": 240, "coderunner": 30, "dodona": 60}
"""The time for one submission: the platform's default, or what the pack asks it for."""

_LANGUAGES: tuple[Language, ...] = ("nl", "en")
# What the grader's own processes take, on top of the exercise's limit.
_OWN_MB = 256
# Jobe limits addresses rather than memory, and libraries take many.
_JOBE_MB = 750
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Order(NamedTuple):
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


def pack(order: Order) -> bytes:
    layout = {"gradescope": _gradescope, "vpl": _vpl, "coderunner": _coderunner, "dodona": _dodona}[order.platform]
    program = runtime.archive(order.platform, order.language, order.seconds, order.builds)
    return runtime.zipped({"README.txt": _script("README.txt", order), **layout(order, program)})


def file_name(suite: Suite) -> str:
    """The exercise's name, safe in a path: a pack states its own."""
    return re.sub(r"[^\w-]+", "_", suite.name).lstrip("-") or "exercise"


def _gradescope(order: Order, program: bytes) -> dict[str, bytes]:
    scripts = {name: _script(name, order) for name in ("setup.sh", "run_autograder")}
    return {**scripts, runtime.NAME: program, SUITE: _cases(order)}


def _vpl(order: Order, program: bytes) -> dict[str, bytes]:
    # VPL sends any other file along with a student's own Run and Debug too.
    cases = base64.encodebytes(_cases(order))
    return {"vpl_evaluate.sh": _script("vpl_evaluate.sh", order), "vpl_evaluate.cases": cases, runtime.NAME: program}


def _coderunner(order: Order, program: bytes) -> dict[str, bytes]:
    support = {runtime.NAME: program, CODERUNNER_SUITE: _cases(order)}
    template = _script("template.twig", order, answer=f"{file_name(order.suite)}.py")
    question = _script(
        "question.xml",
        order,
        statement=_statement(order, order.language),
        starter=starter(order.suite, order.language),
        template=template.decode(),
        support={name: base64.b64encode(content).decode() for name, content in support.items()},
    )
    return {"question.xml": _NOT_XML.sub("\ufffd", question.decode()).encode(), "template.twig": template, **support}


def _dodona(order: Order, program: bytes) -> dict[str, bytes]:
    suite = order.suite
    config = {
        "type": "exercise",
        "programming_language": "python",
        "access": "private",
        "description": {
            "names": {language: in_language(suite.title, language) or suite.name for language in _LANGUAGES}
        },
        "evaluation": {"handler": "grader", "time_limit": order.seconds, "memory_limit": order.memory_mb * 1_000_000},
    }
    exercise = {"config.json": json.dumps(config, indent=2).encode() + b"\n", f"evaluation/{SUITE}": _cases(order)}
    for language in _LANGUAGES:
        exercise[f"description/description.{language}.html"] = _statement(order, language).encode()
        exercise[f"description/boilerplate/boilerplate.{language}"] = starter(suite, language).encode()
    judge = {"judge/run": _script("run", order), "judge/config.json": b"{}\n", f"judge/{runtime.NAME}": program}
    return judge | {f"exercises/{file_name(suite)}/{name}": content for name, content in exercise.items()}


def _cases(order: Order) -> bytes:
    return dump(replace(order.suite, statement={}, starter=None))


def _statement(order: Order, language: Language) -> str:
    return str(statement.body(order.suite, language, order.folder)).strip() + "\n"


def _script(name: str, order: Order, **fields: object) -> bytes:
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
        order=order,
        name=file_name(order.suite),
        title=visible(in_language(order.suite.title, order.language) or order.suite.name),
        pythons=msgspec_builds.described(order.builds),
        msgspec=f"msgspec=={msgspec.__version__}",
        last_resort=lambda reason: runtime.last_resort(reason, order.platform, order.language).rstrip("\n"),
        **fields,
    )
    return text.encode(errors="replace")
