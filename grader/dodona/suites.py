"""Finds out which judge an exercise was written for, and reads its suite."""

import contextlib
from dataclasses import replace
from typing import Any

from grader.dodona.draft import DodonaExercise, Unsupported
from grader.dodona.pythia import doctest as pythia_doctest
from grader.dodona.pythia import files as pythia_files
from grader.dodona.pythia import output as pythia_output
from grader.dodona.source import MAX_SUITE, Activity
from grader.dodona.tested import suite as tested

_USUAL = ("suite.yaml", "tests.yaml", "plan.yaml", "suite.yml", "tests.yml", "plan.json", "plan.tson", "suite.json")


def read(activity: Activity, evaluation: dict[str, Any], *, together: bool = False) -> DodonaExercise:
    """`evaluation` is that part of the exercise's config."""
    draft = DodonaExercise(together=together)
    files = [name for name in activity.files("evaluation") if "/" not in name]
    pairs = list(dict.fromkeys(name.rpartition(".")[0] for name in files if name.endswith((".in", ".out"))))
    named = next((str(evaluation[key]) for key in ("test_suite", "testplan", "plan_name") if evaluation.get(key)), "")
    suites = [named] if named and activity.has(f"evaluation/{named}") else _suites_among(files)
    handler = str(evaluation.get("handler", "")).lower()
    is_older = "tested" not in handler and bool(handler or evaluation.get("pythia_judge") or suites != [named])
    if pairs and (is_older or not suites):
        _read_pairs(activity, pairs, evaluation.get("pythia_judge"), draft)
        if suites:
            draft.remark(f"evaluation/{suites[0]} is not used: the exercise is set to the older judge.")
    elif suites:
        _read_tested(activity, suites, named, draft)
        if pairs:
            draft.remark("The .in and .out files are not used: the exercise is set to TESTed.")
    else:
        judge = f" (its judge is `{handler}`)" if handler else ""
        raise Unsupported(f"evaluation/ holds no suite of TESTed, and no .in or .out files{judge}")
    if not draft.cases:
        raise Unsupported(" ".join(["no case could be read.", *draft.losses[:3]]).removesuffix("."))
    return draft


def _suites_among(files: list[str]) -> list[str]:
    """The likeliest first."""
    usual = [name for name in _USUAL if name in files]
    return usual + [name for name in files if name.endswith((".yaml", ".yml")) and name not in usual]


def _read_tested(activity: Activity, suites: list[str], named: str, draft: DodonaExercise) -> None:
    if named and suites[0] != named:
        draft.remark(f"evaluation/{named} is missing, so evaluation/{suites[0]} is used.")
    elif len(suites) > 1:
        draft.remark(f"The config names no suite. Of those in evaluation/, {suites[0]} is used.")
    tested.read(activity, suites[0], draft)
    draft.fresh = True


def _read_pairs(activity: Activity, stems: list[str], form: object, draft: DodonaExercise) -> None:
    for stem in stems:
        try:
            _read_pair(activity, stem, form, draft)
        except Unsupported as error:
            draft.lose(f"evaluation/{stem}.in and .out are left out: {error}.")


def _read_pair(activity: Activity, stem: str, form: object, draft: DodonaExercise) -> None:
    first, second = f"evaluation/{stem}.in", f"evaluation/{stem}.out"
    given = pythia_files.lines_of(activity.text(first, MAX_SUITE) if activity.has(first) else "")
    expected, settings = pythia_files.split(
        activity.text(second, MAX_SUITE) if activity.has(second) else "", second, draft
    )
    has_output = any(line.strip() for line in expected)
    opens_as_session = form != "output" and pythia_doctest.is_session([line for line in given if line.strip()][:1])
    if opens_as_session or (pythia_doctest.is_session(given) and (form == "doctest" or not has_output)):
        if has_output:
            draft.remark(f"The text above the settings of {second} is not used: a doctest states its own results.")
        cases = pythia_doctest.read(given, settings, first, activity, draft)
    elif not activity.has(second):
        raise Unsupported(f"{second} is missing")
    elif form == "doctest" and not has_output:
        raise Unsupported("there is no example in them")
    else:
        cases = pythia_output.read(given, expected, settings, second, draft)
    with contextlib.suppress(ValueError):
        draft.seconds = max(draft.seconds, min(int(settings.get("time limit")), 3600))
    hidden = not settings.on("show expected output", default=True)
    draft.cases += [replace(case, tab=settings.get("tab name"), hidden=case.hidden or hidden) for case in cases]
