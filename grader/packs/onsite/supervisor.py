"""The pack's main program: `python grader.bin probe`, and `python grader.bin run ARGUMENT...`.

It runs straight from the archive and needs only the standard library, so it still works when the grader does not.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Iterator
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from typing import BinaryIO

from grader.packs.onsite import guards, jobs
from grader.packs.onsite.jobs import PlatformJob

SETTINGS = "settings.json"
_MAX_LOG = 10_000
_WORKER = "import sys; sys.path[:0] = sys.argv[1:]; from grader.packs.onsite.worker import main; main()"


def main() -> None:
    started = time.monotonic()
    path, verb, *arguments = sys.argv
    with zipfile.ZipFile(path) as archive:
        settings = json.loads(archive.read(SETTINGS))
        if settings["platform"] == "gradescope":
            # Where setup.sh installs what the pack has no build of. No student's file can get there.
            sys.path.append(os.path.join(os.path.dirname(os.path.abspath(path)), "libraries"))
        if verb == "probe":
            sys.exit(0 if _build(archive) or _installed() else 1)
        log = _keep_log() if settings["platform"] == "dodona" else None
        job = None
        try:
            job = jobs.BY_PLATFORM[settings["platform"]](settings, *arguments)
            outcome = _supervised(job, archive, started)
        except Exception:
            if settings["platform"] in ("gradescope", "dodona"):
                traceback.print_exc()
            outcome = "failed"
    if isinstance(outcome, str):
        outcome = settings["last_resorts"][job.language if job else settings["language"]][outcome].encode()
    if log:
        outcome = _with_staff_message(outcome, log)
    if job and job.results:
        _write(job.results, outcome)
        if b'"tests":' not in outcome:
            # Gradescope shows no result that has no score, but it does show staff this output.
            print(json.loads(outcome)["output"].encode("ascii", "backslashreplace").decode(), file=sys.stderr)
    else:
        sys.stdout.buffer.write(outcome)


def _keep_log() -> BinaryIO:
    """Dodona drops the standard error of a judge that ends well, so it is collected for a message."""
    log = tempfile.TemporaryFile()  # noqa: SIM115
    os.dup2(log.fileno(), sys.stderr.fileno())
    return log


def _with_staff_message(judgement: bytes, log: BinaryIO) -> bytes:
    sys.stderr.flush()
    log.seek(0)
    text = log.read().decode(errors="replace")[-_MAX_LOG:].strip()
    if not text:
        return judgement
    # Dodona splits its input wherever `}` meets `{`, also inside a string.
    description = json.dumps(text).replace("{", "\\u007b")
    message = f'{{"format":"code","permission":"staff","description":{description}}}'
    *commands, close = judgement.splitlines(keepends=True)
    return b"".join([*commands, f'{{"command":"append-message","message":{message}}}\n'.encode(), close])


def _build(archive: zipfile.ZipFile) -> str | None:
    """The compiled part of msgspec that fits this Python."""
    name = f"msgspec/_core{EXTENSION_SUFFIXES[0]}"
    return name if name in archive.namelist() else None


def _installed() -> str | None:
    """The folder of a msgspec for this Python on the platform itself. The first place on the path is the archive."""
    found = PathFinder.find_spec("msgspec", sys.path[1:])
    folder = os.path.dirname(found.origin) if found and found.origin else None
    return folder if folder and PathFinder.find_spec("_core", [folder]) else None


def _supervised(job: PlatformJob, archive: zipfile.ZipFile, started: float) -> bytes | str:
    """The report, or the name of a last resort. By then, no process of the student's is left."""
    guards.close_to_inspection()
    guards.adopt_orphans()
    guards.keep_private(job.suite, *job.private)
    with _scratch() as scratch, _restored(job.suite):
        code, temporary = os.path.join(scratch, "code"), os.path.join(scratch, "work")
        command = _unpacked(archive, code)
        os.mkdir(temporary)
        for folder in (scratch, temporary):
            os.chmod(folder, 0o711)  # As root, the sandbox's children become another user.
        environment = os.environ | {
            "TMPDIR": temporary,
            # Both default to the home folder, where VPL puts the student's files. A path below a file cannot exist,
            # so nothing is read from there.
            "GRADER_CACHE": os.path.join(code, SETTINGS, "cache"),
            "PYTHONUSERBASE": os.path.join(code, SETTINGS, "base"),
        }
        # The cases stop well before the end: one that sleeps can overrun, and the explanation still has to be made.
        deadline = started + job.seconds - min(job.seconds / 2, 12 + job.seconds / 20)
        end = started + job.seconds - min(job.seconds / 10 + 0.5, 15)
        unpacked = guards.snapshot(code)
        try:
            done = subprocess.run(
                command,
                input=json.dumps([job, deadline]).encode(),
                stdout=subprocess.PIPE,
                stderr=None if job.logs else subprocess.DEVNULL,
                cwd="/",
                env=environment,
                timeout=end - time.monotonic(),
            )
        except subprocess.TimeoutExpired:
            return "out-of-time"
        finally:
            guards.end_descendants()
        if guards.snapshot(code) != unpacked:
            return "changed"
        return done.stdout if done.returncode == 0 and done.stdout else "failed"


def _unpacked(archive: zipfile.ZipFile, folder: str) -> list[str]:
    """Gives the worker's command line."""
    os.mkdir(folder, 0o700)
    build = _build(archive)
    for name in archive.namelist():
        if not name.startswith("msgspec/") or name == build or (build and name.endswith(".py")):
            archive.extract(name, folder)
    # With a file of this name in the way, Python writes no compiled files here, which would count as tampering.
    open(os.path.join(folder, "grader", "runner", "__pycache__"), "x").close()
    if not build and (installed := _installed()):
        os.symlink(installed, os.path.join(folder, "msgspec"))
    return [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", _WORKER, folder]


@contextlib.contextmanager
def _scratch() -> Iterator[str]:
    """A compiled module does not load from a disk that is mounted `noexec`, as /tmp may be."""
    places = [place for place in (tempfile.gettempdir(), "/var/tmp", os.getcwd()) if os.access(place, os.W_OK)]
    place = min(places, key=lambda place: os.statvfs(place).f_flag & getattr(os, "ST_NOEXEC", 0))
    folder = tempfile.mkdtemp(prefix=".grader-", dir=place)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def _restored(path: str) -> Iterator[None]:
    """The worker may take the suite off the disk. It comes back, for whoever runs one unpacked pack twice."""
    with open(path, "rb") as file:
        content = file.read()
    try:
        yield
    finally:
        with contextlib.suppress(OSError), open(path, "xb", opener=lambda p, flags: os.open(p, flags, 0o600)) as copy:
            copy.write(content)


def _write(path: str, content: bytes) -> None:
    """In the place of whatever is there by now."""
    guards.keep_private(os.path.dirname(path))
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=os.path.dirname(path))
    with open(descriptor, "wb") as file:
        file.write(content)
    os.chmod(draft, 0o644)
    os.replace(draft, path)
