"""Finds exercises, and gives their suites: built once, then cached by content."""

import difflib
import os
import re
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

import msgspec

from grader.code.decoding import decode
from grader.code.definitions import defined_names
from grader.model import cache
from grader.model.base import Data, Text
from grader.model.errors import ExerciseError, Refusal
from grader.model.suite import Part, Suite
from grader.model.text import unaccented
from grader.sandbox import Sandbox
from grader.version import ENGINE, fingerprint

T = TypeVar("T")

_YAML = "exercise.yaml"
_PACKAGE = Path(__file__).parent.parent
# A wheel has them inside the package; a checkout, beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent / "exercises"


class Summary(Data, frozen=True):
    name: str
    title: Text
    names: dict[str, tuple[str, ...]]
    parts: tuple[str, ...]
    homes: dict[str, str] = {}
    """For each part that has a `file`, the name of that module."""


class _Cached(Data, frozen=True):
    digests: dict[str, str]
    """Of each file that it was made from."""
    content: msgspec.Raw


def available(beside: Path = Path()) -> dict[str, Path]:
    """By name. Those in the folder `exercises` of `beside` go before the bundled ones."""
    found = {}
    for home in (BUNDLED, beside / "exercises"):
        for path in sorted(home.iterdir()) if os.path.isdir(home) and os.access(home, os.R_OK | os.X_OK) else ():
            if _is_exercise(path):
                found[path.name.removesuffix(".zip")] = path
    return found


def _is_exercise(path: Path) -> bool:
    is_pack = os.path.isfile(path / "suite.json") or (path.suffix.lower() == ".zip" and os.path.isfile(path))
    return is_pack or os.path.isfile(path / _YAML)


def find(exercise: str) -> Path:
    path = Path(exercise)
    if path.name == _YAML and os.path.isfile(path):
        return path.parent
    if exercise and _is_exercise(path):
        return path
    known = available()
    if found := known.get(exercise) or {name.casefold(): at for name, at in known.items()}.get(exercise.casefold()):
        return found
    if exercise and os.path.isdir(path):
        raise Refusal("check.no-exercise-file", path=exercise)
    close = difflib.get_close_matches(exercise.casefold(), known, 1)
    raise Refusal("check.unknown-exercise", name=exercise, close=close[0] if close else None, known=sorted(known))


def load(path: Path, sandbox: Sandbox) -> Suite:
    """Also keeps the exercise and the cache out of that sandbox's reach from now on."""
    sandbox.hide(path.absolute(), cache.folder())
    if not os.path.isfile(path / _YAML):
        from grader.exercise import pack

        return pack.read(path)
    key = _key("suite", path, sandbox.python)
    if suite := _cached(key, path, Suite):
        return suite
    from grader.exercise import loader
    from grader.exercise.build import build
    from grader.exercise.mistakes import with_mistakes

    exercise = loader.load(path)
    suite = with_mistakes(exercise, build(exercise, sandbox), sandbox)
    _store(key, exercise.read, suite)
    return suite


def summary(path: Path) -> Summary:
    """What an exercise asks for, without building it."""
    if not os.path.isfile(path / _YAML):
        from grader.exercise import pack

        suite = pack.read(path)
        return _summary(suite, suite.parts)
    key = _key("summary", path)
    if found := _cached(key, path, Summary):
        return found
    from grader.exercise import loader

    exercise = loader.load(path)
    found = _summary(exercise.suite, tuple(draft.part for draft in exercise.parts))
    _store(key, exercise.read, found)
    return found


def _summary(suite: Suite, parts: tuple[Part, ...]) -> Summary:
    homes = {part.name: Path(part.file).stem for part in parts if part.file}
    return Summary(suite.name, suite.title, suite.names, tuple(part.name for part in parts), homes)


def reference(path: Path) -> str:
    """The reference solution's text. Empty for a pack, and for an exercise that has none or is faulty."""
    if not os.path.isfile(path / _YAML):
        return ""
    key = _key("reference", path)
    if (found := _cached(key, path, str)) is not None:
        return found
    from grader.exercise import loader

    exercise, _ = loader.read(path)
    if exercise is None:
        return ""
    _store(key, exercise.read, exercise.reference or "")
    return exercise.reference or ""


def _key(kind: str, path: Path, *more: str) -> str:
    engine = fingerprint(*ENGINE)
    identity = repr((engine, os.path.basename(os.path.abspath(path)), _file_digest(path / _YAML), more))
    return f"{kind}-{_digest(identity.encode())}"


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()


def _file_digest(path: Path) -> str:
    try:
        return _digest(path.read_bytes()) if path.is_file() and path.stat().st_size < 10_000_000 else ""
    except OSError:
        return ""


def _cached(key: str, path: Path, kind: type[T]) -> T | None:
    try:
        entry = msgspec.msgpack.decode(cache.read(key) or b"", type=_Cached)
        if all(_file_digest(path / name) == digest for name, digest in entry.digests.items()):
            return msgspec.msgpack.decode(entry.content, type=kind)
    except msgspec.DecodeError:
        pass
    return None


def _store(key: str, read: dict[str, bytes], value: object) -> None:
    digests = {name: _digest(content) for name, content in read.items()}
    cache.write(key, msgspec.msgpack.encode(_Cached(digests, msgspec.Raw(msgspec.msgpack.encode(value)))))


def choose(hints: Sequence[str], content: bytes) -> Path:
    """The one available exercise that a file is for."""
    known = available()
    candidates = _named(hints, list(known))
    if len(candidates) != 1:
        summaries = {}
        for name, path in known.items():
            try:
                summaries[name] = summary(path)
            except (ExerciseError, Refusal):
                continue  # Someone else's faulty exercise must not keep this file from its own.
        candidates = identify(hints, content, summaries)
    if len(candidates) > 1:
        raise Refusal("check.ambiguous-exercise", candidates=candidates)
    if not candidates:
        raise Refusal("check.which-exercise", known=sorted(known))
    return known[candidates[0]]


def identify(hints: Sequence[str], content: bytes, exercises: Mapping[str, Summary]) -> list[str]:
    """The exercises that fit best: by the names of the file and its folders, nearest first, else by what it defines."""
    named = _named(hints, list(exercises))
    if len(named) == 1:
        return named
    defined = set(defined_names(decode(content).text))
    shares = {}
    for name in named or exercises:
        wanted = [
            {part, *exercises[name].names[part]} for part in exercises[name].parts if part in exercises[name].names
        ]
        shares[name] = sum(bool(spellings & defined) for spellings in wanted) / max(len(wanted), 1)
    best = max(shares.values(), default=0)
    return sorted(name for name, share in shares.items() if share == best) if best else named


def _named(hints: Sequence[str], names: list[str]) -> list[str]:
    for hint in hints:
        words = _words(hint)
        runs = {"".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}
        found = {name: joined for name in names if (joined := "".join(_words(name))) in runs}
        # `som-van-cijfers.py` is not for `som`.
        if longest := [
            n for n in found if not any(found[n] in other and found[n] != other for other in found.values())
        ]:
            return sorted(longest)
    return []


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", unaccented(name[:255])).casefold())
