"""The Jinja environment of the reports, one for each language and kind of markup."""

from functools import cache, partial
from typing import Any

import jinja2

from grader.model.base import Language
from grader.report import templating
from grader.report.message import Message
from grader.report.wording import phrase


@cache
def template(name: str, language: Language) -> jinja2.Template:
    """A file in `templates`. In it, `say("name")` gives a phrase of report.toml, and `say("file.name")` any other."""
    found = _environment(language, name.endswith((".html", ".xml"))).get_template(name)
    # Jinja copies these for every page, and its own chain of mappings is slow to copy.
    found.globals = dict(found.globals)
    return found


@cache
def _environment(language: Language, markup: bool) -> jinja2.Environment:
    environment = templating.environment(
        f"report-{markup}", autoescape=markup, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.globals["say"] = partial(_say, language)
    return environment


def _say(language: Language, key: str, /, **fields: Any) -> Message:
    return phrase(key if "." in key else f"report.{key}", language, **fields)
