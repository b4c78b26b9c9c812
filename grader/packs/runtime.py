"""`grader.bin`: a zip that Python can run, with all of the grader and its libraries that grading needs."""

import ast
import importlib.metadata
import io
import itertools
import json
import re
import stat
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.model.base import LANGUAGES, Language
from grader.model.result import Finding, Result
from grader.report.render import render

NAME = "grader.bin"
LIBRARIES = {
    "bs4": "beautifulsoup4",
    "jinja2": "jinja2",
    "markupsafe": "markupsafe",
    "msgspec": "msgspec",
    "platformdirs": "platformdirs",
    "typing_extensions": "typing_extensions",
}
"""What grading imports on a platform, with the distribution that each comes from.

CodeRunner's question must stay under the 2 MiB that PHP takes, so a pack leaves out what it can do without.
"""

# Of our own package. The bundled exercises, with their references, are in none of these.
_ROOMS = ("code", "diagnose", "grading", "lms", "model", "repair", "report", "runner", "sandbox", "verdict")
_ONSITE = "packs/onsite"
_UNNEEDED = re.compile(
    r"grader/report/(static/"
    r"|(formulas|highlight|html|marks|mistakes|overview|overview_data|sessions|staff|starter|statement)\.py"
    r"|phrases/(batch|course|doctor|editor|lti|overview|serve|similar|site|student|teaching)\.toml"
    r"|templates/(?!coderunner).*\.html)"
)
_FILES = (
    *("__init__.py", "version.py", "packs/__init__.py", "exercise/__init__.py", "exercise/pack.py"),
    # One judge on Dodona serves all exercises, also those that an earlier release packed.
    *("exercise/migration.py", "exercise/literals.py", "exercise/reply_size.py"),
)
_MAIN = """import sys

if sys.version_info < (3, 11):
    sys.exit(1)

from grader.packs.onsite.supervisor import main

main()
"""
_REASONS = {
    "no-python": "the server has no Python that this pack runs on (see its README), or a file of the pack is missing",
    "failed": "the grader stopped without a result; it may have run out of memory, or a file of the pack is missing",
    "changed": "the grader's own files were changed while it ran",
}


def archive(platform: str, language: Language, seconds: int, builds: dict[str, bytes]) -> bytes:
    settings = {
        "platform": platform,
        "language": language,
        "seconds": seconds,
        "last_resorts": {
            each: {name: last_resort(name, platform, each) for name in (*_REASONS, "out-of-time")} for each in LANGUAGES
        },
    }
    package = _folder("grader")
    files = {"__main__.py": _MAIN.encode(), "settings.json": json.dumps(settings).encode()}
    files |= {f"grader/{name}": (package / name).read_bytes() for name in _FILES}
    for room in (*_ROOMS, _ONSITE):
        found = _walk(package / room, f"grader/{room}")
        files |= {name: content for name, content in found if not _UNNEEDED.match(name)}
    for library in LIBRARIES:
        files |= {name: _without_docstrings(source) for name, source in _source_of(library).items()}
    files |= {f"msgspec/{name}": content for name, content in builds.items()}
    files["LICENSES.txt"] = licences().encode()
    return zipped(files)


def last_resort(name: str, platform: str, language: Language) -> str:
    """A result that is made now, for when the platform cannot make one."""
    if name in _REASONS:
        finding = Finding("not-graded", None, fields={"reason": _REASONS[name]})
    else:
        finding = Finding("not-graded", None, name)
    result = Result(
        exercise="", submission="", status="not-graded", score=None, max_score=0, isolation="full", findings=(finding,)
    )
    return render(result, platform, language)


def licences() -> str:
    sections = ["The copies of the libraries in this archive have empty docstrings, and are otherwise unchanged."]
    for name in ("nakijker", *LIBRARIES.values()):
        try:
            installed = importlib.metadata.distribution(name)
        except importlib.metadata.PackageNotFoundError:
            continue
        files = [file for file in installed.files or () if re.match("(?i)licen[cs]e|copying|notice", file.name)]
        texts = [file.read_text(encoding="utf-8") for file in sorted(files) if ".dist-info" in str(file)]
        # A library from the system's package manager has no licence files, so its licence is only named.
        stated = installed.metadata.get_all("License-Expression") or installed.metadata.get_all("License") or []
        if texts or stated:
            sections.append("\n\n".join([f"== {installed.name} {installed.version} ==", *(texts or stated)]))
    return "\n\n".join(sections)


def zipped(files: dict[str, bytes], private: Collection[str] = ()) -> bytes:
    """The same files give the same bytes, on any day and any system. What starts with `#!` is executable.

    The `private` files unpack as readable by their owner only.
    """
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as out:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            mode = 0o600 if name in private else 0o755 if content.startswith(b"#!") else 0o644
            entry.external_attr = (stat.S_IFREG | mode) << 16
            out.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _folder(package: str) -> Path:
    return Path(importlib.import_module(package).__path__[0])


def _source_of(library: str) -> dict[str, bytes]:
    """Its Python files. MarkupSafe does without its compiled part, and msgspec's is added apart."""
    module = importlib.import_module(library)
    if not hasattr(module, "__path__"):
        return {f"{library}.py": Path(str(module.__file__)).read_bytes()}
    return {name: content for name, content in _walk(_folder(library), library) if name.endswith(".py")}


def _without_docstrings(source: bytes) -> bytes:
    """They are a third of these libraries. The rest stays as it is: `ast.unparse` writes for its own Python only."""
    starts = [0, *itertools.accumulate(map(len, source.splitlines(keepends=True)))]
    spans = [
        (starts[node.lineno - 1] + node.col_offset, starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
    ]
    for start, end in sorted(spans, reverse=True):
        source = source[:start] + b'""' + source[end:]
    return source


def _walk(folder: Path, prefix: str) -> Iterator[tuple[str, bytes]]:
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not re.search(r"(^|/)(\.|__pycache__/)", name):
            yield f"{prefix}/{name}", path.read_bytes()
