"""The names of the report formats, apart from their code, so that a command line is read without loading that."""

from typing import Literal, get_args

Format = Literal["text", "html", "markdown", "json", "junit", "gradescope", "vpl", "coderunner", "dodona"]
FORMATS: tuple[str, ...] = get_args(Format)
