"""How much the student's process sends back of a case."""

import re

from msgspec.structs import replace

from grader.model.suite import Case
from grader.model.trial import Trial

SPARE_ROOM = 10_000
ROOM_FACTOR = 16
"""A result may take this many times the characters of the expected one, and SPARE_ROOM more, before it is cut."""


def with_reply_size(case: Case) -> Case:
    """With a trial that sends back what the expectations need, and not much more."""
    steps = case.expected
    values = [step.value or step.session or "" for step in steps]
    values += [piece.value or "" for step in steps for piece in step.prints or ()]
    values += [step.output or "" for step in steps if step.lines is not None]
    # A checker may accept an answer of any size.
    room = Trial(()).room
    if not any(step.check for step in steps):
        room = min(room, ROOM_FACTOR * max(map(len, values)) + SPARE_ROOM)
    found = {tag for value in values for tag in re.findall(r'\["(attributes|shared|iterator)"', value)}
    trial = replace(
        case.trial,
        keep_output=any(s.output is not None or s.errors is not None or s.session or s.check for s in steps),
        room=room,
        contents=tuple(sorted({tag.replace("shared", "attributes") for tag in found})),
    )
    return replace(case, trial=trial)
