"""What surrounds the suite: title, statement, starter, working files and the teacher's solutions."""

import re
from importlib import resources
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from grader.dodona import statement
from grader.dodona.document import CHECKS
from grader.dodona.draft import DodonaExercise, Unsupported
from grader.dodona.source import MB, Activity, section, working_name
from grader.model.base import LANGUAGES

MAX_MEDIA = 50 * MB
MAX_TOTAL = 500 * MB
MAX_SOLUTIONS = 8

_DESCRIPTION = re.compile(r"description(?:\.([a-z]{2}))?\.(md|html?)", re.IGNORECASE)
_MEDIA = re.compile(r"""\]\(<?(?:\./)?media/((?:[^()<>"#?\n]|\([^()\n]*\)){1,300})""")
_SOLUTION = re.compile(r"solution|oplossing|modeloplossing|voorbeeldoplossing", re.IGNORECASE)


class Materials:
    def __init__(self, activity: Activity, config: dict[str, Any], draft: DodonaExercise) -> None:
        self._activity = activity
        self._draft = draft
        self.files: dict[str, bytes] = {}
        """All files of the new exercise, but for exercise.yaml."""
        keys = {
            "title": self._title(section(section(config, "description"), "names")),
            "statement": self._statement(),
            "starter": self._starter(),
            "files": self._workdir(),
        }
        self.keys = {key: value for key, value in keys.items() if value}
        self.solutions = self._solutions()
        self.modules = self._checks()
        for name in self._listed("description/media"):
            self._copy(f"description/media/{name}", f"media/{name}", MAX_MEDIA)
        self._shared_media()

    def _listed(self, folder: str) -> list[str]:
        try:
            return self._activity.files(folder)
        except Unsupported as error:
            self._draft.lose(f"{error}, so it is left out.")
            return []

    def _copy(self, name: str, target: str, limit: int = 4 * MB) -> bool:
        try:
            if sum(map(len, self.files.values())) > MAX_TOTAL:
                raise Unsupported(f"{name} takes the exercise past {MAX_TOTAL // MB} MB")
            # Only the student's folder is particular about names; a solution may well be `opgave 1:2.py`.
            path = working_name(target) if target.startswith("files/") else target
            self.files[path] = self._activity.read(name, limit)
        except Unsupported as error:
            self._draft.lose(f"{error}, so it is left out.")
        return target in self.files

    def _shared_media(self) -> None:
        """What a description links to and does not have, Dodona takes from the repository's own media/."""
        texts = [content.decode() for name, content in self.files.items() if name.startswith("statement.")]
        depth = len(self._activity.folder.relative_to(self._activity.root).parts)
        for name in dict.fromkeys(unquote(link.strip()) for text in texts for link in _MEDIA.findall(text)):
            if f"media/{name}" in self.files or self._activity.has(f"description/media/{name}"):
                continue
            places = [f"{'../' * steps}media/{name}" for steps in range(depth, 0, -1) if ".." not in name]
            if place := next(filter(self._activity.has, places), None):
                self._copy(place, f"media/{name}", MAX_MEDIA)
            else:
                self._draft.remark(
                    f"The description links to media/{name}, which is not in the folder that is imported."
                )

    def _title(self, names: dict[Any, Any]) -> str | dict[str, str]:
        titles = {
            language: title.strip() for language, title in names.items() if isinstance(title, str) and title.strip()
        }
        known: dict[str, str] = {language: titles[language] for language in LANGUAGES if language in titles}
        if others := [f"{language}: {title}" for language, title in titles.items() if known and language not in known]:
            self._draft.remark(f"Reports are in Dutch or English, so these titles are not used: {', '.join(others)}.")
        return known if len(set(known.values())) > 1 else next(iter((known or titles).values()), "")

    def _statement(self) -> str | dict[str, str]:
        written: dict[str, str] = {}
        # Markdown goes before HTML, as on Dodona.
        for name in sorted(self._listed("description"), key=lambda name: not name.endswith(".md")):
            if not (match := _DESCRIPTION.fullmatch(name)) or (language := (match[1] or "nl").lower()) in written:
                continue
            try:
                source = self._activity.text(f"description/{name}")
                text = statement.from_markdown(source) if match[2].lower() == "md" else statement.from_html(source)
            except Unsupported as error:
                self._draft.lose(f"description/{name} is left out: {error}.")
                continue
            if re.search(r"<(script|svg|form|canvas)\b", source, re.IGNORECASE):
                self._draft.remark(f"The scripts and inline drawings of description/{name} are not in the statement.")
            written[language] = f"statement.{language}.md"
            self.files[written[language]] = text.encode(errors="replace")
        known: dict[str, str] = {language: written[language] for language in LANGUAGES if language in written}
        if known and (others := [name for language, name in written.items() if language not in known]):
            self._draft.remark(f"Statements are shown in Dutch or English; kept but not used: {', '.join(others)}.")
        return next(iter(written.values()), "") if list(known) in ([], ["nl"]) and len(written) == 1 else known

    def _starter(self) -> str | None:
        names = sorted(self._listed("description/boilerplate"), key=lambda name: (".nl" not in name, ".en" in name))
        for index, name in enumerate(names):
            other = ".".join(piece for piece in name.split("/")[-1].split(".")[1:] if piece != "py") or str(index)
            self._copy(f"description/boilerplate/{name}", f"starter.{other}.py" if index else "starter.py")
        if len(names) > 1:
            self._draft.remark(f"An exercise has one starter, which is {names[0]}; the others are kept beside it.")
        return "starter.py" if "starter.py" in self.files else None

    def _workdir(self) -> dict[str, dict[str, str]]:
        places = {name: f"workdir/{name}" for name in self._listed("workdir")} | self._draft.files
        copied = [name for name, place in places.items() if self._copy(place, f"files/{name}")]
        return {name: {"from": f"files/{name}"} for name in copied}

    def _solutions(self) -> list[str]:
        """Copies them all, and returns those that are meant to pass."""
        folder = next(filter(self._activity.has, ("solution", "solutions", "oplossing")), "evaluation")
        names = self._listed(folder)
        if folder == "evaluation":
            names = [name for name in names if _SOLUTION.match(name) and name.endswith(".py")]
        copied = [name for name in names if self._copy(f"{folder}/{name}", f"solution/{name}")]
        code = [name for name in copied if "/" not in name and PurePosixPath(name).suffix in (".py", ".nl", ".en", "")]
        right = [name for name in code if not re.search("wrong|fout|incorrect|generat", name, re.IGNORECASE)]
        return [f"solution/{name}" for name in list(filter(_SOLUTION.match, right)) or right][:MAX_SOLUTIONS]

    def _checks(self) -> list[str]:
        """Writes the adapter and the teacher's checks, and returns the files that the adapter imports."""
        cases = [version for case in self._draft.cases for version in case.spelled_out()]
        used = {step.check.function for case in cases for step in case.steps if step.check}
        if not used:
            return []
        adapters = resources.files("grader.dodona.adapters")
        sources = {name: source.encode(errors="replace") for name, source in self._draft.modules.items()}
        if "tested" in used:
            sources["evaluation_utils"] = (adapters / "evaluation_utils.py").read_bytes()
        if any(function.endswith("processors") for function in used):
            sources["output_processor"] = (adapters / "output_processor.py").read_bytes()
        if self._draft.resources:
            entries = "".join(f"    {name!r}: {content!r},\n" for name, content in self._draft.resources.items())
            text = f'"""The files of evaluation/ that the checks read."""\n\nFILES = {{\n{entries}}}\n'
            sources["dodona_resources"] = text.encode()
        self.files[CHECKS] = (adapters / "dodona_checks.py").read_bytes()
        self.files |= {f"checks/{name}.py": source for name, source in sources.items()}
        return [f"checks/{name}.py" for name in sources]
