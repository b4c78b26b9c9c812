"""What everyone had before they started, and what nobody should have had. No code is run for this."""

import os
import textwrap
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.code.decoding import MAX_NOTEBOOK_BYTES, decode
from grader.exercise import loader, pack
from grader.exercise.folder import NAME
from grader.model import text
from grader.model.errors import Refusal
from grader.report.starter import starter
from grader.similarity.work import Author, ComparedWork

REFERENCE = Author("(reference)", "", "reference")


class Given(NamedTuple):
    sources: list[str]
    reference: ComparedWork | None
    """A student pack has none."""


def read(path: Path) -> Given:
    """Of the exercise that lies there."""
    reference, prose = None, []
    if os.path.isfile(path / NAME):
        exercise = loader.load(path)
        suite = replace(exercise.suite, parts=tuple(draft.part for draft in exercise.parts))
        # The cases in the YAML are given text too, since the starter has them as doctests.
        prose.append(text.decode(exercise.read[NAME])[0])
        if exercise.reference:
            reference = ComparedWork(
                REFERENCE, suite.name, {Path(exercise.reference_file or "").name: exercise.reference}
            )
    else:
        suite = pack.read(path)
    modules = [text.decode(content)[0] for name, content in suite.files.items() if name.endswith(".py")]
    # Students paste the statement into their comments, and its messages into their strings.
    prose += suite.statement.values()
    comments = [textwrap.indent(each, "# ") for each in prose]
    strings = ["\n".join(map(repr, (["", line] for line in each.split("\n")))) for each in suite.statement.values()]
    return Given([starter(suite, "nl"), starter(suite, "en"), suite.setup, *modules, *comments, *strings], reference)


def read_starter(path: Path) -> str:
    try:
        with path.open("rb") as file:
            source = decode(file.read(MAX_NOTEBOOK_BYTES + 1))
    except FileNotFoundError:
        raise Refusal("lms.sheet-missing", path=str(path)) from None
    except OSError as error:
        raise Refusal("lms.cannot-read", path=str(path), reason=error.strerror) from None
    if not source.text:
        raise Refusal("similar.starter-not-python", path=str(path))
    return source.text
