"""Every address of the site is made by `route`, which cannot be called without saying who may come."""

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from django.http.response import HttpResponseBase
from django.urls import URLPattern, get_resolver, path

from grader.web import limits
from grader.web.visit import Visit


class Rule(enum.Enum):
    ANYONE = "anyone"
    MEMBER = "anyone who is signed in"
    STAFF = "assistants and teachers"
    TEACHER = "teachers"
    TOKEN = "anyone with a token; a session does not count"


@dataclass(frozen=True)
class Route:
    """Stands in for the view, so that the middleware finds the terms on what Django has resolved."""

    view: Callable[..., HttpResponseBase]
    rule: Rule
    methods: tuple[str, ...]
    max_bytes: int
    csrf_exempt: bool

    def __call__(self, request: Visit, **parts: Any) -> HttpResponseBase:
        return self.view(request, **parts)


def route(
    pattern: str,
    view: Callable[..., HttpResponseBase],
    rule: Rule,
    *,
    name: str,
    methods: str = "GET",
    max_bytes: int = limits.FORM_BYTES,
    from_other_sites: bool = False,
) -> URLPattern:
    """`methods` is as in "GET POST". `from_other_sites` leaves out the CSRF check, for a form that is signed."""
    exempt = from_other_sites or rule is Rule.TOKEN
    allowed = (*methods.split(), *["HEAD"] * ("GET" in methods))
    return path(pattern, Route(view, rule, allowed, max_bytes, exempt), name=name)


def table() -> Iterator[tuple[URLPattern, Route]]:
    for pattern in get_resolver().url_patterns:
        if not isinstance(pattern, URLPattern) or not isinstance(pattern.callback, Route):
            raise TypeError(f"{pattern} has no rule: make it with routes.route")
        yield pattern, pattern.callback
