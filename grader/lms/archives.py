"""List a zip, and zips inside it. Nothing is unpacked to disk, and no entry gives more bytes than it declares."""

import io
import re
import stat
import struct
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial

from grader.lms import limits
from grader.lms.entry import VENV_MARKERS, SourceEntry, clutter_kind
from grader.lms.spelling import decode_name, tidy
from grader.lms.types import Reason
from grader.model.errors import Refusal

DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
"""What `zipfile` raises for bytes that it cannot make sense of."""

_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNICODE_PATH = 0x7075


def list_zip(archive: Callable[[], zipfile.ZipFile], clutter: Counter[str]) -> list[SourceEntry]:
    """`archive` is called again for each read, so that an inner zip need not stay in memory."""
    named = [(_name(info), info) for info in archive().infolist()]
    # Some programs start every path with a slash; among relative paths, an absolute one is meant to escape.
    rooted = all(name.startswith("/") for name, _ in named)
    listed = [(name, tuple(tidy(p) for p in name.split("/") if p not in ("", ".")), info) for name, info in named]
    venvs = _virtual_environments([parts for _, parts, _ in listed])
    files: list[SourceEntry] = []
    folders: set[tuple[str, ...]] = set()
    passed_over: set[tuple[tuple[str, ...], str]] = set()
    taken: Counter[str] = Counter()
    for name, parts, info in listed:
        absolute = bool(parts and not rooted and re.match(r"/|[A-Za-z]:/", name))
        escapes = absolute or ".." in parts
        if not escapes and (found := _clutter(parts, venvs)):
            passed_over.add(found)
            folders.add(found[0][:-1])
        elif not escapes and (name.endswith("/") or not parts):
            folders.add(parts[: limits.FOLDER_DEPTH])
        else:
            problem = Reason("lms.unsafe-path") if escapes else _problem(info, parts)
            if absolute:
                parts = ("..", *parts)
            taken[name] += 1
            path = name if taken[name] == 1 else f"{name} ({taken[name]})"
            load = partial(_read, archive, info)
            files.append(SourceEntry(path, parts[: limits.FOLDER_DEPTH + 1], info.file_size, load, problem))
    clutter.update(kind for _, kind in passed_over)
    filled = {parts[:end] for parts in (*folders, *(file.parts for file in files)) for end in range(len(parts))}
    hollow = [SourceEntry("/".join(parts), parts, hollow=True) for parts in folders - filled if parts]
    return sorted(files + hollow, key=lambda entry: (entry.parts, entry.path))


class InnerZips:
    """Opens zips that are entries themselves, and keeps only the last few in memory."""

    def __init__(self, clutter: Counter[str]) -> None:
        self._clutter = clutter
        self._open = lru_cache(maxsize=limits.ZIP_DEPTH)(_open)

    def entries(self, entry: SourceEntry) -> list[SourceEntry]:
        """With `parts` from the zip's own root. Raises Refusal for a zip that is damaged or too large."""
        inner = list_zip(partial(self._open, entry), self._clutter)
        return [SourceEntry(f"{entry.path}/{e.path}", e.parts, e.size, e.load, e.problem, e.hollow) for e in inner]

    def close(self) -> None:
        self._open.cache_clear()


def _open(entry: SourceEntry) -> zipfile.ZipFile:
    if entry.size > limits.ZIP_BYTES:
        raise Refusal("lms.too-large", limit=limits.ZIP_BYTES // limits.MB)
    content = entry.load()
    # Counting the directory's signatures is far quicker than letting zipfile parse a million of them.
    if content.count(b"PK\x01\x02") > limits.ZIP_ENTRIES:
        raise Refusal("lms.zip-too-many-files", limit=limits.ZIP_ENTRIES)
    try:
        return zipfile.ZipFile(io.BytesIO(content))
    except DAMAGE as error:
        raise Refusal("lms.damaged") from error


def _read(archive: Callable[[], zipfile.ZipFile], info: zipfile.ZipInfo) -> bytes:
    try:
        with archive().open(info) as file:
            # With a size, zipfile inflates no more than that, whatever the stream holds.
            return file.read(info.file_size + 1)
    except DAMAGE as error:
        raise Refusal("lms.damaged") from error


def _problem(info: zipfile.ZipInfo, parts: tuple[str, ...]) -> Reason | None:
    kind = stat.S_IFMT(info.external_attr >> 16)
    if kind == stat.S_IFLNK:
        return Reason("lms.symlink")
    if kind in (stat.S_IFCHR, stat.S_IFBLK, stat.S_IFSOCK):
        return Reason("lms.special-file")
    if len(parts) > limits.FOLDER_DEPTH + 1:
        return Reason("lms.folder-too-deep", {"limit": limits.FOLDER_DEPTH})
    if info.flag_bits & _ENCRYPTED:
        return Reason("lms.encrypted")
    # zipfile puts no bound on what bzip2 and LZMA produce.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Reason("lms.compression")
    return Reason("lms.damaged") if info.compress_size > 2 * info.file_size + 1024 else None


def _name(info: zipfile.ZipInfo) -> str:
    name = info.orig_filename
    if not info.flag_bits & _UTF8 and (not name.isascii() or info.extra):
        raw = name.encode("cp437")
        # Name by name, so that a folder is spelled the same in every path.
        name = _unicode_path(info.extra, raw) or "/".join(map(decode_name, raw.split(b"/")))
    return name.replace("\\", "/")


def _unicode_path(extra: bytes, raw: bytes) -> str | None:
    """The true name that Info-ZIP, WinRAR and 7-Zip store beside one in a code page."""
    start = 0
    while start + 4 <= len(extra):
        tag, length = struct.unpack_from("<HH", extra, start)
        field = extra[start + 4 : start + 4 + length]
        if tag == _UNICODE_PATH and field[:5] == struct.pack("<BL", 1, zlib.crc32(raw)):
            return field[5:].decode(errors="replace")
        start += 4 + length
    return None


def _virtual_environments(paths: list[tuple[str, ...]]) -> set[tuple[str, ...]]:
    marked = {parts[: parts.index(marker)] for parts in paths for marker in VENV_MARKERS if marker in parts}
    return marked - {parts[:-1] for parts in paths if parts and parts[-1].endswith((".py", ".ipynb"))}


def _clutter(parts: tuple[str, ...], venvs: set[tuple[str, ...]]) -> tuple[tuple[str, ...], str] | None:
    """The outermost piece of clutter on this path, and its kind."""
    for end, name in enumerate(parts[: limits.FOLDER_DEPTH + 1], 1):
        if kind := clutter_kind(name) or ("venv" if venvs and parts[:end] in venvs else None):
            return parts[:end], kind
    return None
