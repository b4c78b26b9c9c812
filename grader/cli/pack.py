"""`grader pack`: an exercise as one zip, for students or for a platform."""

import os
from pathlib import Path

import click

from grader.cli import exits, options
from grader.exercise import catalogue
from grader.model.base import Language
from grader.model.errors import Refusal
from grader.model.private import write_private
from grader.model.suite import Suite
from grader.report import console
from grader.report.wording import phrase
from grader.sandbox import Sandbox

TARGETS = ("students", "gradescope", "vpl", "coderunner", "dodona")


@click.command("pack")
@click.argument("exercise")
@click.option("--for", "target", type=click.Choice(TARGETS), required=True, help="Who or what gets the pack.")
@click.option("-o", "--output", metavar="PATH", help="A file or a folder. Default: NAME.zip, or NAME-PLATFORM.zip.")
@options.language
@click.option(
    "--time-limit",
    type=click.IntRange(min=5),
    metavar="SECONDS",
    help="The platform's time for one submission. Default: 600 on Gradescope, 30 on CodeRunner, 60 on Dodona.",
)
@click.option("--offline", is_flag=True, help="Download nothing; a platform's pack may then fit fewer Pythons.")
def command(
    exercise: str, target: str, output: str | None, language: Language, time_limit: int | None, offline: bool
) -> None:
    """Pack EXERCISE with its cases already built, and without its reference.

    A pack for students has no hidden cases. One for a platform has them, and carries the grader; it gives its
    feedback in the language of --lang.
    """
    with exits.explained("en"):
        from grader.packs import platforms

        source = catalogue.find(exercise)
        with Sandbox() as sandbox:
            suite = catalogue.load(source, sandbox)
        path = Path(output or ".")
        if os.path.isdir(path) or (output or "").endswith(("/", os.sep)):
            path /= platforms.file_name(suite) + ("" if target == "students" else f"-{target}") + ".zip"
        if os.path.exists(path) and os.path.samefile(path, source):
            raise Refusal("platforms.would-overwrite", path=str(path))
        if target == "students":
            content, advice = _for_students(suite, source), [_say("for-students", file=path.name)]
        else:
            content, advice = _for_platform(suite, source, target, language, time_limit, offline)
        _write(path, content, private=target != "students")
        console.write("\n".join([_say("written", path=str(path), size=-(-len(content) // 1000)), *advice, ""]))


def _for_students(suite: Suite, source: Path) -> bytes:
    from grader.exercise import loader
    from grader.packs import students

    return students.pack(suite, loader.load(source).reference if os.path.isfile(source / "exercise.yaml") else None)


def _for_platform(
    suite: Suite, source: Path, platform: str, language: Language, seconds: int | None, offline: bool
) -> tuple[bytes, list[str]]:
    import msgspec

    from grader.packs import builds, platforms

    found = builds.collect(fetch=not offline)
    spec = platforms.PackSpec(suite, source, platform, language, seconds or platforms.SECONDS[platform], found)
    advice = [_say("steps"), *([_say("covers", pythons=builds.described(found))] if found else [])]
    if lacking := builds.lacking(found):
        key = "lacks-until-setup" if platform == "gradescope" else "lacks"
        advice.append(_say(key, pythons=lacking, version=msgspec.__version__))
    return platforms.pack(spec), advice


def _write(path: Path, content: bytes, *, private: bool) -> None:
    try:
        if os.path.isfile(path) and path.stat().st_size:
            with open(path, "rb") as file:
                if file.read(2) != b"PK":
                    raise Refusal("platforms.would-overwrite", path=str(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        if private:
            write_private(path, content)
        else:
            path.write_bytes(content)
    except OSError as error:
        raise Refusal("platforms.unwritable", path=str(path), reason=error.strerror) from None


def _say(name: str, **fields: object) -> str:
    return phrase(f"platforms.{name}", "en", **fields).plain()
