"""The shape of course.yaml. The reader and the JSON Schema for editors are both made from these types."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from grader.course.types import DEFAULT_TIMEZONE
from grader.exercise.schema import Keys, Words

Moment = Annotated[str, Meta(description="As 2027-02-15 22:00. Without an offset it is in the course's timezone.")]
Weight = Annotated[float, Meta(ge=0, le=100_000)]


class LateKeys(Keys, frozen=True):
    """What happens to work after `due`. Without this, such work is kept and does not count."""

    per_day: Annotated[str, Meta(description="As 10%: of the earned score, for each day begun.")] = "0%"
    until: Moment | None = None


class AssignmentKeys(Keys, frozen=True):
    """Exercises that get one mark together."""

    exercises: Annotated[
        dict[str, Weight] | list[str],
        Meta(description="The points that each counts for; or a list, for their own points."),
    ]
    title: Words | None = None
    opens: Moment | None = None
    due: Moment | None = None
    late: LateKeys | None = None
    counts: Annotated[Literal["last", "best"], Meta(description="Which attempt counts.")] = "last"
    feedback: Annotated[Literal["now", "on-release"], Meta(description="`on-release` is for an exam.")] = "now"


class CourseKeys(Keys, frozen=True):
    """A course. It lies beside the folder `exercises`, and names no student."""

    format: Literal[1]
    assignments: dict[str, AssignmentKeys]
    title: Words | None = None
    timezone: str = DEFAULT_TIMEZONE


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(CourseKeys)}
