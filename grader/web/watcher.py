"""Builds the course from its files, and again whenever they change."""

import contextlib
import logging
import os
import threading
import time
from pathlib import Path

from django.db import connection

from grader.course_files.reader import CourseError, read_course
from grader.exercise import catalogue
from grader.exercise.reference import references
from grader.model.base import LANGUAGES
from grader.model.errors import ExerciseError, Problem, Refusal
from grader.report import statement
from grader.report.starter import starter
from grader.report.wording import phrase
from grader.sandbox import Sandbox
from grader.web import data, doorbell, edition
from grader.web.edition import BuiltExercise, Edition

log = logging.getLogger(__name__)

_Snapshot = dict[str, tuple[int, int]]


class Watcher:
    def __init__(self, course_file: Path) -> None:
        self._file = course_file
        self._seen: _Snapshot = {}

    def start(self) -> None:
        """Raises Refusal where the files are faulty and no earlier edition can stand in."""
        self._seen = self._snapshot()
        self.update()
        threading.Thread(target=self._watch, daemon=True).start()

    def update(self) -> bool:
        """Whether another edition is now in force. What is faulty keeps its last good version."""
        last = edition.refresh()
        try:
            built, problems = self._build(last)
        except Refusal as refusal:
            if last is None:
                raise
            built, problems = last, _lines(refusal)
        if problems:
            log.warning("The course has faults, so the last good version stays in force:\n  %s", "\n  ".join(problems))
        changed = edition.publish(built, problems)
        doorbell.ring()
        return changed

    def _build(self, last: Edition | None) -> tuple[Edition, list[str]]:
        read = read_course(self._file)
        exercises: dict[str, BuiltExercise] = {}
        problems: list[Problem] = []
        with Sandbox() as sandbox:
            for name, path in read.exercises.items():
                try:
                    exercises[name] = _exercise(path, sandbox)
                except ExerciseError as error:
                    problems += error.problems
                    if last and name in last.exercises:
                        exercises[name] = last.exercises[name]
        if len(exercises) < len(read.exercises):
            raise CourseError(problems)
        return Edition(read.course, exercises), [str(problem) for problem in problems]

    def _watch(self) -> None:
        pause = 0.5
        while True:
            time.sleep(pause)
            began = time.thread_time()
            now = self._snapshot()
            # However many files there are, looking at them takes at most a fiftieth of a core.
            pause = max(0.5, 50 * (time.thread_time() - began))
            if now == self._seen:
                continue
            time.sleep(0.2)
            if now != self._snapshot():
                continue  # An editor or git is still writing.
            try:
                if self.update():
                    log.info("The changed course is in force.")
                self._seen = now
            except Exception:
                log.exception("The changed course could not be loaded. Trying again in a while.")
                connection.close()
                pause = 10

    def _snapshot(self) -> _Snapshot:
        found = {}
        for path in data.course_files(self._file):
            with contextlib.suppress(OSError):
                status = os.stat(path)
                found[path] = status.st_ctime_ns, status.st_size
        return found


def _exercise(path: Path, sandbox: Sandbox) -> BuiltExercise:
    suite = catalogue.load(path, sandbox)
    return BuiltExercise(
        suite,
        statement={language: str(statement.body(suite, language, path)) for language in LANGUAGES},
        starter={language: starter(suite, language, for_terminal=False) for language in LANGUAGES},
        references=tuple(references(path)),
    )


def _lines(refusal: Refusal) -> list[str]:
    if isinstance(refusal, CourseError):
        return [str(problem) for problem in refusal.problems]
    return [phrase(refusal.key, "en", **refusal.fields).plain()]
