"""pairs.csv."""

import csv
import io

from grader.lms.sheet import as_text
from grader.report.message import visible
from grader.similarity.compare import Similarities

HEADER = "left,right,score,stands_out,cluster,overlap,exercises,left_name,right_name,left_alias,right_alias"


def aliases(comparison: Similarities) -> dict[str, int]:
    """A number for each author on the page, by id. It follows the page, so that it says nothing about the name."""
    members = (member for cluster in comparison.clusters for member in cluster.members if member.role != "reference")
    return {member.id: number for number, member in enumerate(members, 1)}


def pairs_csv(comparison: Similarities) -> str:
    clusters = {(p.left.id, p.right.id): n for n, cluster in enumerate(comparison.clusters, 1) for p in cluster.pairs}
    numbers = aliases(comparison)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(HEADER.split(","))
    writer.writerows(
        (
            _cell(pair.left.id),
            _cell(pair.right.id),
            f"{pair.score:.5f}",
            "yes" if (pair.left.id, pair.right.id) in clusters else "no",
            clusters.get((pair.left.id, pair.right.id)),
            f"{pair.matches[0].overlap:.3f}",
            _cell(" ".join(match.exercise.name for match in pair.telling())),
            _cell(pair.left.name),
            _cell(pair.right.name),
            numbers.get(pair.left.id),
            numbers.get(pair.right.id),
        )
        for pair in comparison.pairs
    )
    return text.getvalue()


def _cell(value: str) -> str:
    return visible(as_text(value))
