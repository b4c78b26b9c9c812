"""What a student may know of a repair: the lines, and the kind of mistake on each."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

from grader.model.result import Finding
from grader.repair.hints.version import LineChange, Version


class Hint(NamedTuple):
    finding: Finding
    lesser: tuple[Finding, ...] = ()
    """The same hint with some of its changes, the fewest first. They tell which changes one example needs."""


def lesser(code: str, repair: Version) -> tuple[Finding, ...]:
    sizes = range(1, len(repair.changes))
    versions = [Version(repair.base, some) for size in sizes for some in combinations(repair.changes, size)]
    return tuple(finding(code, version, version.text, {}) for version in versions)


def finding(code: str, repair: Version, repaired: str, fields: Mapping[str, object]) -> Finding:
    """No field holds anything of the fix, since the student reads them all."""
    by_line: dict[int, list[LineChange]] = {}
    for change in repair.changes:
        # A line that goes because the one beside it is rewritten is no mistake of its own.
        beside = [
            c.line for c in repair.changes if c.borrowed and c.kind != "superfluous" and abs(c.line - change.line) == 1
        ]
        if change.kind == "superfluous" and beside:
            by_line.setdefault(beside[0], []).append(change._replace(also=(change.line,)))
        else:
            by_line.setdefault(change.line, []).append(change)
    places = []
    for line, changes in sorted(by_line.items()):
        also = sorted({other for change in changes for other in change.also} - by_line.keys())
        places.append((line, next((c.kind for c in changes if c.kind != "superfluous"), "superfluous"), also))
    (line, kind, also), *others = places
    said = dict(fields)
    if also:
        said["also"] = also
    if others:
        said["places"] = [{"line": line, "kind": kind, "also": also} for line, kind, also in places]
    return Finding(code, line, kind, said, repaired=repaired)
