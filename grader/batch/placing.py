"""Which exercises a student's file may be the solution to, and which of several files fits one best."""

from collections.abc import Callable, Mapping

from grader.batch.candidates import CandidateFile
from grader.exercise.catalogue import Summary
from grader.lms.types import Reason


class Placer:
    def __init__(
        self, chosen: Mapping[str, Summary], known: Callable[[], Mapping[str, Summary]], *, mixed: bool
    ) -> None:
        """`mixed`: the download is sorted by exercise, so a file that fits nothing is for one that is unknown here."""
        self._chosen, self._known, self._mixed = chosen, known, mixed
        self.wanted = list(chosen)
        """The exercises that are graded, once that is known."""

    def _summary(self, name: str) -> Summary:
        return self._chosen.get(name) or self._known()[name]

    def divide(
        self, candidates: list[CandidateFile], *, alone: bool
    ) -> tuple[dict[str, list[CandidateFile]], dict[CandidateFile, Reason]]:
        """The rivals for each exercise, and why each other file is none. `alone`: the student handed in one file."""
        rivals: dict[str, list[CandidateFile]] = {}
        unused = {}
        for candidate in candidates:
            only = len(self._chosen) == 1
            places = self._the_one(candidate, alone) if only else self._among_several(candidate, candidates, alone)
            if isinstance(places, Reason):
                unused[candidate] = places
            else:
                for name in places:
                    rivals.setdefault(name, []).append(candidate)
        return rivals, unused

    def _the_one(self, candidate: CandidateFile, alone: bool) -> list[str] | Reason:
        """With one exercise to grade, a student's only file is the solution, however poor."""
        ((name, exercise),) = self._chosen.items()
        if candidate.defines(exercise):
            return [name]
        found = candidate.exercises({**self._known(), name: exercise})
        # A copy of a known exercise, under another name, goes by the same file names.
        alike = any(set(self._known()[other].parts) & set(exercise.parts) for other in found if other != name)
        if name in found or alike:
            return [name]
        if found or self._mixed:
            return self._elsewhere(found, alone)
        return [name] if alone or not exercise.names else Reason("batch.unfit", {"exercises": [name]})

    def _among_several(
        self, candidate: CandidateFile, candidates: list[CandidateFile], alone: bool
    ) -> list[str] | Reason:
        found = candidate.exercises({**self._known(), **self._chosen})
        places = [name for name in found if name in self._chosen or not self._chosen]
        if len(places) > 1:
            places = [name for name in places if self._has_own_part(candidate, name, places)]
            if not places:
                return Reason("batch.ambiguous", {"exercises": found})
        # In an exam, one file often answers several questions.
        places += [name for name in self.wanted if name not in places and self._has_own_part(candidate, name, places)]
        if solved := [name for name in places if not candidate.is_mere_helper(name, self._summary(name), candidates)]:
            return solved
        if self._chosen and not places and (found or self._mixed):
            return self._elsewhere(found, alone)
        return Reason("batch.unknown")

    def _has_own_part(self, candidate: CandidateFile, name: str, others: list[str]) -> bool:
        """Whether it defines a function of this exercise that none of the others asks for."""
        theirs = {part for other in others if other != name for part in self._summary(other).parts}
        return bool(candidate.defined_parts(self._summary(name)) - theirs)

    def _elsewhere(self, found: list[str], alone: bool) -> Reason:
        """For a file of another exercise. If the student has nothing else, they may have sent the wrong one."""
        if not found:
            return Reason("batch.not-used")
        if self._mixed or not alone:
            return Reason("batch.other-exercise", {"exercises": found})
        return Reason("batch.unfit", {"exercises": list(self._chosen), "others": found})

    def best(self, name: str, rivals: list[CandidateFile], candidates: list[CandidateFile]) -> list[CandidateFile]:
        """Those that fit best, copies counted once."""
        rivals = [each for each in candidates if each.is_main_file(self._summary(name))] or rivals
        if len(rivals) == 1:
            return rivals
        fits = {rival: rival.fit(name, self._summary(name), candidates) for rival in rivals}
        highest = max(fits.values())
        if len({rival.stem for rival in rivals} & set(self._summary(name).homes.values())) == len(rivals):
            return [max(fits, key=fits.__getitem__)]  # Each has its own parts, so none rivals another.
        distinct: dict[str, CandidateFile] = {}
        for rival, fit in fits.items():
            if fit == highest:
                distinct.setdefault(rival.text, rival)
        return list(distinct.values())

    def helpers(self, name: str, main: CandidateFile, candidates: list[CandidateFile]) -> list[CandidateFile]:
        return main.helpers(candidates, self._summary(name).homes.values())

    def has_odd_name(self, name: str, solution: CandidateFile, files: int) -> bool:
        """Whether only its content says what it is for, where the student has more files or more exercises to do."""
        return (files > 1 or len(self.wanted) > 1) and not solution.is_named_for(name, self._summary(name))
