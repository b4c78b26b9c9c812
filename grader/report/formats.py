"""The names of the report formats, in a module of their own so that `--help` need not load the formats."""

from typing import Literal, get_args

Format = Literal["text", "html", "markdown", "json", "junit", "gradescope", "vpl", "coderunner", "dodona"]
FORMATS: tuple[str, ...] = get_args(Format)
