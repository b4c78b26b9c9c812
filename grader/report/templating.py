"""The Jinja environments of the files in `templates`, one for each language."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2

from grader.model.base import Language
from grader.report import grammar
from grader.report.message import Message, visible
from grader.report.optional_field import OptionalField
from grader.report.wording import phrase

TEMPLATES = Path(__file__).with_name("templates")
STATIC = Path(__file__).with_name("static")
"""Style sheets and scripts. A page on disk has them inside it; a site serves this folder."""


def template(name: str, language: Language) -> jinja2.Template:
    """In it, `say("name")` gives a phrase of report.toml, and `say("file.name")` any other."""
    return environment(language).get_template(name)


@cache
def environment(language: Language) -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([TEMPLATES, STATIC]),
        undefined=OptionalField,
        autoescape=jinja2.select_autoescape(["html", "xml"]),
        auto_reload=False,
        # It folds constants, of which these have next to none, and takes a sixth of the time to compile.
        optimized=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.globals["say"] = partial(_say, language)
    made.filters.update(grammar.filters(language), visible=visible)
    return made


def _say(language: Language, key: str, /, **fields: Any) -> Message:
    return phrase(key if "." in key else f"report.{key}", language, **fields)
