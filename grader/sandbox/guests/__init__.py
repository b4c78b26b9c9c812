"""Modules that are sent into the sandbox as text, to run a teacher's code there. They import nothing of ours."""

from pathlib import Path


def source_of(module: str) -> str:
    return Path(__file__).with_name(f"{module}.py").read_text(encoding="utf-8")
