"""Where no exercise is chosen, the names that most of the class gave their files and folders stand for exercises."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from grader.lms.types import File, Student
from grader.similarity.compare import LEAST_PROGRAMS

UNNAMED = ""
"""The exercise of the files that have no usual name."""


class UsualNames:
    def __init__(self, students: Sequence[Student]) -> None:
        least = max(sum(bool(student.files) for student in students) / 2, LEAST_PROGRAMS)

        def usual(name_of: Callable[[File], str]) -> list[str]:
            """A single name tells no files apart."""
            counts = Counter(name for student in students for name in set(map(name_of, student.files)))
            names = sorted(name for name, count in counts.items() if name and count >= least)
            return names if len(names) > 1 else []

        self._parts = [(name_of, usual(name_of)) for name_of in (_folder, _stem)]
        self._usual = usual(self._name)

    def _name(self, file: File) -> str:
        return "/".join(name for name_of, usual in self._parts if (name := name_of(file)) in usual)

    def sort(self, files: Sequence[File]) -> dict[str, list[File]]:
        """Files with other names count for each exercise that has none, so that a new name hides nothing."""
        found = defaultdict(list)
        for file in files:
            found[name if (name := self._name(file)) in self._usual else UNNAMED].append(file)
        if missing := [name for name in self._usual if name not in found]:
            found |= dict.fromkeys(missing, found.pop(UNNAMED, []))
        return found


def _folder(file: File) -> str:
    return "".join(file.folders[:1]).casefold()


def _stem(file: File) -> str:
    return file.name.rpartition(".")[0].casefold()
