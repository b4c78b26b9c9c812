"""Where no exercise is chosen, the names that most of the class gave their files and folders stand for exercises."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from grader.lms.types import File, Student
from grader.similarity.compare import LEAST_PROGRAMS

UNNAMED = ""
"""The exercise of the files that have no usual name."""


class UsualNames:
    def __init__(self, students: Sequence[Student]) -> None:
        least = max(sum(bool(student.files) for student in students) / 2, LEAST_PROGRAMS)
        words = Counter(word for student in students for word in {w for file in student.files for w in _words(file)})
        self._words = {word for word, count in words.items() if count >= least}
        names = Counter(name for student in students for name in set(map(self._name, student.files)))
        usual = sorted(name for name, count in names.items() if name and count >= least)
        self._usual = usual if len(usual) > 1 else []

    def _name(self, file: File) -> str:
        return "/".join(word for word in _words(file) if word in self._words)

    def sort(self, files: Sequence[File]) -> dict[str, list[File]]:
        """Files with other names count for each exercise that has none, so that a new name hides nothing."""
        found = defaultdict(list)
        for file in files:
            found[name if (name := self._name(file)) in self._usual else UNNAMED].append(file)
        if missing := [name for name in self._usual if name not in found]:
            found |= dict.fromkeys(missing, found.pop(UNNAMED, []))
        return found


def _words(file: File) -> list[str]:
    return [word.casefold() for word in (*file.folders[:1], file.name.rpartition(".")[0])]
