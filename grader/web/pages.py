"""Renders a page. Templates get `request`, and the functions that `environment` lists."""

import contextlib
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import jinja2
from django.conf import settings
from django.contrib import messages
from django.db import Error
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils import dateformat, timesince, timezone, translation

from grader.model.base import Language, Text, in_language
from grader.report import grammar
from grader.report.message import Message
from grader.report.wording import phrase
from grader.web import edition, sections
from grader.web.visit import Denied, Visit


def page(request: Visit, template: str, /, *, status: int = 200, **context: Any) -> HttpResponse:
    return HttpResponse(fragment(request, template, **context).encode(errors="replace"), status=status)


def fragment(request: Visit, template: str, /, **context: Any) -> str:
    return str(render_to_string(template, context, request))


def notify(request: Visit, key: str, /, **fields: object) -> None:
    """Shows a phrase at the top of the next page."""
    messages.success(request, say(key, **fields).bare())


def environment(**options: Any) -> jinja2.Environment:
    folders = [sections.HOME / "templates", *(sections.HOME / name / "templates" for name in sections.NAMES)]
    options.update(loader=jinja2.FileSystemLoader(folders), undefined=jinja2.StrictUndefined)
    made = jinja2.Environment(**options, trim_blocks=True, lstrip_blocks=True)
    made.globals.update(
        say=say,
        url=url,
        static=static,
        slots=slots,
        language=language,
        course_title=course_title,
        course_problems=course_problems,
        notices=messages.get_messages,
        settings=settings,
    )
    made.filters.update(number=number, text=text, moment=moment, short_moment=short_moment, time_left=time_left)
    made.filters.update(seconds_left=lambda when: int((when - timezone.now()).total_seconds()))
    return made


def speak(request: Visit, wish: str | None) -> None:
    """Sets the language of this request."""
    request.language = "en" if wish == "en" else "nl"
    translation.activate(request.language)


def remember_language(response: HttpResponse, wish: str) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(settings.LANGUAGE_COOKIE_NAME, wish, 365 * 24 * 3600, secure=secure, samesite="Lax")


def language() -> Language:
    return "en" if translation.get_language() == "en" else "nl"


def say(key: str, /, **fields: object) -> Message:
    """A phrase of `report/phrases/site.toml`, or with "file.name" of any other file there."""
    return phrase(key if "." in key else f"site.{key}", language(), **fields)


def url(name: str, /, *parts: object, **query: object) -> str:
    return str(reverse(name, args=parts, query=query or None))


@cache
def slots(name: str) -> list[str]:
    """The templates that sections have for this place in a page."""
    wanted = {section: f"{section}/slots/{name}.html" for section in sections.NAMES}
    return [path for section, path in wanted.items() if (sections.HOME / section / "templates" / path).is_file()]


def course_title() -> str:
    # An error page needs a title too, also when the database is what failed.
    with contextlib.suppress(Denied, Error):
        return text(edition.current().course.title)
    return ""


def course_problems() -> list[str]:
    with contextlib.suppress(Error):
        return edition.problems()
    return []


def number(value: float) -> str:
    return grammar.number(language(), value)


def text(words: Text | str) -> str:
    return words if isinstance(words, str) else in_language(words, language())


def moment(when: datetime) -> str:
    """As "maandag 15 februari om 22:00", in the course's time zone."""
    local, now = map(edition.current().local, (when, timezone.now()))
    day = dateformat.format(local, "l j F" if local.year == now.year else "l j F Y")
    return say("moment", day=day, time=f"{local:%H:%M}").plain()


def short_moment(when: datetime) -> str:
    return str(dateformat.format(edition.current().local(when), "j b, H:i" if language() == "nl" else "j M, H:i"))


def time_left(when: datetime) -> str:
    depth = 2 if when - timezone.now() < timedelta(days=1) else 1
    return str(timesince.timeuntil(when, depth=depth)).replace("\xa0", " ")  # type: ignore[call-arg]
