"""How well a student's file fits an exercise, and which of their other files it needs. Nothing is run or parsed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from grader.code.decoding import decode
from grader.code.definitions import defined_names
from grader.exercise import catalogue
from grader.exercise.catalogue import Summary
from grader.lms.types import File


def stem(name: str) -> str:
    return name.rpartition(".")[0] or name


class CandidateFile:
    """A file with its content. It lives only while its student is being sorted out."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.content = file.read()
        self.stem = stem(file.name)
        self.is_module = file.name.lower().endswith(".py")

    @cached_property
    def text(self) -> str:
        return decode(self.content).text

    @cached_property
    def _defined(self) -> set[str]:
        return set(defined_names(self.text))

    @cached_property
    def imports(self) -> set[str]:
        """Every word on a line that imports. One too many only hands the student a file of their own."""
        lines = self.text.replace("\\\n", " ").split("\n")
        return {word for line in lines if "import" in line for word in re.findall(r"\w+", line.partition("#")[0])}

    def defines(self, exercise: Summary) -> int:
        """How many of the exercise's functions and classes."""
        return len(self.defined_parts(exercise))

    def defined_parts(self, exercise: Summary) -> set[str]:
        return {part for part in exercise.parts if not self._defined.isdisjoint((part, *exercise.names.get(part, ())))}

    def is_named_for(self, name: str, exercise: Summary) -> bool:
        """Whether its name or a folder's mentions the exercise."""
        return bool(catalogue.identify([self.stem, *self.file.folders], b"", {name: exercise}))

    def exercises(self, known: Mapping[str, Summary]) -> list[str]:
        """Those that it may be for. The content overrules a name that it has nothing in common with."""
        found = catalogue.identify([self.stem, *self.file.folders], self.content, known)
        if all(known[name].names and not self.defines(known[name]) for name in found):
            by_content = catalogue.identify([], self.content, known)
            if len(by_content) == 1 and 2 * self.defines(known[by_content[0]]) > len(known[by_content[0]].parts):
                return by_content
        return found

    def fit(self, name: str, exercise: Summary, others: Sequence["CandidateFile"]) -> tuple[int, ...]:
        """Higher is better: by name, then by what it defines. An untouched `ducci.py` loses to the real work."""
        exact = self.stem.casefold() == name.casefold()
        defines = self.defines(exercise)
        has_work = defines or (exact and any(helper.defines(exercise) for helper in self.helpers(others)))
        named, in_folder = (
            catalogue.identify(hints, b"", {name: exercise}) for hints in ([self.stem], self.file.folders)
        )
        is_program = not exercise.names
        return (
            bool(has_work),
            exact,
            bool(named),
            defines,
            bool(in_folder),
            is_program and not self._is_imported(others),
            self.is_module,
        )

    def is_main_file(self, exercise: Summary) -> bool:
        """Where some parts have a `file`: whether it has the rest, which may be the program that imports those."""
        homes, rest = set(exercise.homes.values()), set(exercise.parts) - exercise.homes.keys()
        is_program = not (rest <= exercise.names.keys() or homes.isdisjoint(self.imports))
        return bool(homes) and self.stem not in homes and (is_program or bool(rest & self.defined_parts(exercise)))

    def is_mere_helper(self, name: str, exercise: Summary, others: Sequence["CandidateFile"]) -> bool:
        """It is imported, and only happens to share a function's name with this exercise."""
        return (
            self._is_imported(others)
            and self.defines(exercise) < len(exercise.parts)
            and not self.is_named_for(name, exercise)
        )

    def _is_imported(self, others: Sequence["CandidateFile"]) -> bool:
        return any(self.stem in other.imports for other in others if other.stem != self.stem)

    def helpers(self, others: Sequence["CandidateFile"], asked: Iterable[str] = ()) -> list["CandidateFile"]:
        """The `asked` modules, and what is imported, directly or not. Of namesakes, the one beside it."""
        modules = [other for other in others if other.is_module and other.stem != self.stem]
        modules.sort(key=lambda other: other.file.folders == self.file.folders)
        unused = {other.stem: other for other in modules}
        found = [self, *(unused.pop(name) for name in sorted(unused.keys() & asked))]
        for importer in found:
            if unused:
                found += [unused.pop(name) for name in sorted(importer.imports & unused.keys())]
        return found[1:]
