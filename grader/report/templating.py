"""Jinja, with compiled templates kept in the cache: compiling a report costs more than grading a file."""

from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from grader.model import cache
from grader.version import VERSION

TEMPLATES = Path(__file__).with_name("templates")


class _Compiled(jinja2.BytecodeCache):
    """Jinja itself checks that stored code belongs to this source and this Python."""

    def __init__(self, name: str) -> None:
        self._name = name

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return "template-" + super().get_cache_key(f"{VERSION} {jinja2.__version__} {self._name} {name}", filename)

    def load_bytecode(self, bucket: Bucket) -> None:
        if stored := cache.read(bucket.key):
            bucket.bytecode_from_string(stored)

    def dump_bytecode(self, bucket: Bucket) -> None:
        cache.write(bucket.key, bucket.bytecode_to_string())


class _Missing(jinja2.StrictUndefined):
    """A template may ask whether a field is there, but never shows one that is not."""

    __slots__ = ()

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


def environment(name: str, loader: jinja2.BaseLoader | None = None, **options: Any) -> jinja2.Environment:
    """By default, for the files in `templates`. Each set of options and filters needs a name of its own."""
    return jinja2.Environment(
        loader=loader or jinja2.FileSystemLoader(TEMPLATES),
        bytecode_cache=_Compiled(name),
        undefined=_Missing,
        auto_reload=False,
        **options,
    )
