"""Small edits of a program: what line hints try on a student's code, and `audit` on the reference."""

from collections.abc import Collection, Iterator

from grader.repair.edits.edit import Edit

__all__ = ["Edit", "edits"]


def edits(source: str, functions: Collection[str] | None = None) -> Iterator[Edit]:
    """Different programs that compile, the likeliest first.

    Only these top-level functions and classes are edited, and the top level itself where `""` is among them.
    None stands for everything.
    """
    from grader.code.parsing import compiles
    from grader.repair.edits.catalogue import proposals

    return (edit for edit in proposals(source, functions) if compiles(edit.source))
