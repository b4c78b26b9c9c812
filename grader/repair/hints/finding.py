"""What a student may know of a repair: the lines, and the kind of mistake on each."""

from collections.abc import Mapping

from grader.model.result import Finding
from grader.repair.hints.version import Change, Version


def finding(code: str, repair: Version, repaired: str, fields: Mapping[str, object]) -> Finding:
    """No field holds anything of the fix, since the student reads them all."""
    by_line: dict[int, list[Change]] = {}
    for change in repair.changes:
        by_line.setdefault(change.line, []).append(change)
    places = []
    for line, changes in sorted(by_line.items()):
        also = sorted({other for change in changes for other in change.also} - by_line.keys())
        places.append((line, changes[0].kind, also))
    (line, kind, also), *others = places
    said = dict(fields)
    if also:
        said["also"] = also
    if others:
        said["places"] = [{"line": line, "kind": kind, "also": also} for line, kind, also in places]
    return Finding(code, line, kind, said, repaired=repaired)
