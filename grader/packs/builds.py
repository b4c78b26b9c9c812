"""The compiled part of msgspec, for the Pythons that a platform may have. It is the only compiled code in a pack."""

import importlib.util
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from grader.model import cache

PYTHONS = ("3.11", "3.12", "3.13")
_DOWNLOAD_SECONDS = 60
_BUILD = re.compile(r"_core\.cpython-3(\d+)-(\w+)-linux-(gnu|musl)\.so")


def collect(*, fetch: bool) -> dict[str, bytes]:
    """By file name, which says what each is for. This installation's own, and those for Linux on x86-64."""
    own = Path(str(importlib.import_module("msgspec._core").__file__))
    builds = {own.name: own.read_bytes()} if _BUILD.fullmatch(own.name) else {}
    missing = [python for python in PYTHONS if _name(python) not in builds]
    with ThreadPoolExecutor() as pool:
        found = pool.map(lambda python: _stored(python, fetch), missing)
        return builds | {_name(python): build for python, build in zip(missing, found, strict=True) if build}


def described(builds: dict[str, bytes]) -> list[str]:
    """Such as `3.12 (x86_64)`."""
    matches = filter(None, map(_BUILD.fullmatch, sorted(builds)))
    return [f"3.{found[1]} ({found[2]}{', musl' if found[3] == 'musl' else ''})" for found in matches]


def lacking(builds: dict[str, bytes]) -> list[str]:
    return [python for python in PYTHONS if _name(python) not in builds]


def _name(python: str) -> str:
    return f"_core.cpython-{python.replace('.', '')}-x86_64-linux-gnu.so"


def _stored(python: str, fetch: bool) -> bytes | None:
    key = f"msgspec-{msgspec.__version__}-{python}-x86_64"
    build = cache.read(key)
    if not build and fetch and (build := _downloaded(python)):
        cache.write(key, build)
    return build


def _downloaded(python: str) -> bytes | None:
    options = ["--quiet", "--disable-pip-version-check", "--no-input", "--retries=1", "--timeout=10", "--no-deps"]
    options += ["--only-binary=:all:", "--implementation=cp", f"--python-version={python}"]
    options += ["--platform=manylinux2014_x86_64", "--platform=manylinux_2_28_x86_64"]
    with tempfile.TemporaryDirectory() as folder:
        command = [*_pip(), "download", *options, "--dest", folder, f"msgspec=={msgspec.__version__}"]
        try:
            subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_DOWNLOAD_SECONDS, check=True
            )
            with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
                return wheel.read(f"msgspec/{_name(python)}")
        except (OSError, subprocess.SubprocessError, StopIteration, KeyError, zipfile.BadZipFile):
            return None


def _pip() -> list[str]:
    """An installation by uv has no pip, but its Python usually has the wheel from which it would install one."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-P", "-m", "pip"]
    installer = importlib.util.find_spec("ensurepip")
    wheels = Path(installer.origin).parent.glob("_bundled/pip-*.whl") if installer and installer.origin else ()
    if wheel := next(iter(wheels), None):
        return [sys.executable, str(wheel / "pip")]
    return [shutil.which("pip3") or "pip"]
