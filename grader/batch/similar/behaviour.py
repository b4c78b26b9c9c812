"""The wrong answers of each work. This is the only part that runs the students' code."""

import os
import queue
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from grader.batch import cores
from grader.batch.similar.request import SimilarRequest
from grader.exercise import catalogue
from grader.grading.verdict import verdict
from grader.model.errors import Refusal
from grader.model.submission import Submission
from grader.sandbox import Sandbox
from grader.similarity.work import ComparedWork, wrong_answers


def with_wrong_answers(
    works: Sequence[ComparedWork], paths: Mapping[str, Path], request: SimilarRequest, hide: Sequence[Path]
) -> list[ComparedWork]:
    with ExitStack() as stack:
        sandboxes = [stack.enter_context(Sandbox(request.python)) for _ in range(min(cores.usable(), len(works)))]
        idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
        for sandbox in sandboxes:
            sandbox.hide(*(Path(os.path.abspath(path)) for path in hide))
            idle.put(sandbox)
        if sandboxes[0].isolation != "full" and not request.allow_limited:
            raise Refusal("batch.limited", cluster=False)
        suites = {name: catalogue.load(path, sandboxes[0]) for name, path in paths.items()}

        def run(work: ComparedWork) -> ComparedWork:
            (name, source), *helpers = work.files.items()
            modules = {Path(file).stem: text.encode() for file, text in helpers if Path(file).stem.isidentifier()}
            sandbox = idle.get()
            try:
                result = verdict(suites[work.exercise], Submission(name, source.encode(), modules), sandbox).result
            finally:
                idle.put(sandbox)
            return replace(work, wrong_answers=wrong_answers(result))

        with ThreadPoolExecutor(len(sandboxes)) as pool:
            return list(pool.map(run, works))
