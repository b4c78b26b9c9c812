"""Whether a proved repair bears out what a rule found."""

from grader.diagnose.origin import ONLY_SYMPTOMS
from grader.model.result import Finding, Place

MISSING = ("missing-step", "missing-case", "missing-update", "missing-return", "empty-input", "base-case")
GIVES_NOTHING = ("missing-return", "print-or-return", "in-place", "unused-result", "empty-input", "missing-case")
OF_A_VALUE = ("off-by-one", "index", "name", "operator", "constant", "conversion", "bound", "comparison")
_EXPLAINS = {
    "exception": ("empty-input", "empty-test", "base-case", "missing-case", "missing-start", "unknown-name"),
    "returns-none": GIVES_NOTHING,
    "missing-return": GIVES_NOTHING,
    "none-from-method": ("in-place",),
    "prints-instead-of-returns": GIVES_NOTHING,
    "returns-instead-of-prints": ("print-or-return",),
    "list-is-no-tuple": ("empty-input", "empty-test", "missing-case", "missing-return"),
    "first-match": ("direction", "missing-step"),
    "changed-while-looping": ("copy", "direction"),
    "changes-argument": ("copy",),
    "reads-overwritten": ("copy", "missing-step"),
    "return-in-loop": ("indentation", "placement", "missing-return"),
    "wrong-type": ("conversion",),
    "wrong-output": ("text", "conversion", "superfluous"),
    "wrong-text": ("text",),
    "time-limit": ("missing-update",),
    "memory-limit": ("missing-update",),
    "output-limit": ("missing-update",),
}
"""By a finding's code: the kinds of repair that mend what it says, on whichever line they are made."""


def is_borne_out(finding: Finding, place: Place) -> bool:
    if finding.code == "wrong-branch":
        return bool(finding.fields.get("steps")) and finding.line in place.lines
    if finding.code in (*ONLY_SYMPTOMS, "opposite", "reversed", "defined-twice") and finding.cause not in (
        "set",
        "sorted",
    ):
        return False
    if finding.code == "returns-none" and finding.cause in ("after-loop", "loop-skipped", "no-else"):
        # These ask for another `return`, which is no help where the loop or the test is what is wrong.
        return place.kind in GIVES_NOTHING
    if (finding.code, finding.cause) == ("exception", "not-called") and place.kind not in ("brackets", "arguments"):
        return False  # To add the brackets would not do.
    if finding.code == "return-in-loop" and place.kind in OF_A_VALUE:
        return False  # That `return` may stay where it is.
    if finding.code == "wrong-output" and place.kind in ("separator", "bound", "loop", "comparison", "condition"):
        return False  # It tells what differs, and the repair knows why.
    if finding.code == "wrong-output" and not finding.line:
        return finding.cause not in ("extra", "missing", "order", "nothing") or place.kind in _EXPLAINS[finding.code]
    lines = {finding.line, *(finding.fields.get(name) for name in ("loop", "used", "update", "guard"))}
    return place.kind in _EXPLAINS.get(finding.code, ()) or not lines.isdisjoint(place.lines)
