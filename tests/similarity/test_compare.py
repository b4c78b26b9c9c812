import itertools
import random

import pytest
from bench.disguises import HELD_OUT, SEEN
from invented_programs import honest_class, program

from grader.similarity.compare import compare
from grader.similarity.evidence import explain
from grader.similarity.surface import Kind
from grader.similarity.work import Author, ComparedWork

DISGUISES = SEEN | HELD_OUT


def works(programs, exercise="", **author):
    return [ComparedWork(Author(name, name, **author), exercise, {"a.py": text}) for name, text in programs.items()]


def found(comparison):
    return [{member.id for member in cluster.members} for cluster in comparison.clusters]


def score(comparison, left, right):
    return next((pair.score for pair in comparison.pairs if (pair.left.id, pair.right.id) == (left, right)), 0)


@pytest.mark.parametrize("size", [5, 8, 20, 60])
def test_in_an_honest_class_nothing_stands_out(size):
    comparison = compare(works(honest_class(size)))
    assert (comparison.verdict, comparison.clusters) == ("nothing", [])
    assert len(comparison.pairs) >= size
    assert sum(comparison.exercises[0].histogram) == size * (size - 1) // 2


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_copy_comes_first(disguise):
    programs = honest_class(15)
    programs["zz"] = DISGUISES[disguise](programs["s03"], random.Random(1), program("stranger"))
    first = compare(works(programs)).pairs[0]
    assert (first.left.id, first.right.id) == ("s03", "zz")


@pytest.mark.parametrize(("copies", "others"), [(10, 20), (10, 10), (40, 60), (3, 4)])
def test_those_who_share_a_source_are_one_cluster(copies, others):
    rng, disguises = random.Random(2), [SEEN[name] for name in ("verbatim", "stripped", "all of those")]
    sharing = {f"z{n}": disguises[n % 3](program("source"), rng, "") for n in range(copies)}
    comparison = compare(works(honest_class(others) | sharing))
    assert found(comparison) == [set(sharing)]
    assert len(comparison.clusters[0].links) == copies - 1


def test_given_code_is_no_evidence():
    programs, starter = honest_class(), program("starter", 6).replace("deel", "hulp")
    programs |= {name: starter + programs[name] for name in ("s01", "s02")} | {"s03": starter, "s04": starter}
    assert found(compare(works(programs))) == [{"s01", "s02", "s03", "s04"}]
    assert compare(works(programs), {"": [starter]}).verdict == "nothing"


def test_code_that_everyone_has_is_no_evidence_even_if_nobody_said_that_it_was_given():
    starter = program("starter", 8).replace("deel", "hulp")
    programs = {name: starter + text for name, text in honest_class().items()} | {"t1": starter, "t2": starter}
    assert compare(works(programs)).verdict == "nothing"


def test_a_team_is_no_pair_but_an_outsider_with_its_work_is():
    team = works(dict.fromkeys(("t1", "t2", "t3"), program("team")), teams=frozenset({"A"}))
    comparison = compare(works(honest_class()) + team)
    assert (comparison.verdict, score(comparison, "t1", "t2")) == ("nothing", 0)
    assert found(compare(works(honest_class() | {"zz": program("team")}) + team)) == [{"t1", "t2", "t3", "zz"}]


def test_only_a_students_last_attempt_counts():
    programs = honest_class()
    assert compare(works({"s01": programs["s02"]}) + works(programs) * 2).verdict == "nothing"


def test_earlier_work_pairs_with_a_student_and_not_with_itself():
    old = works({"a": program("x"), "b": program("x"), "c": program(4)}, role="earlier")
    comparison = compare(old + works(honest_class()))
    assert found(comparison) == [{"s04", "c"}]
    assert {pair.left.role for pair in comparison.pairs} == {"student"}


def test_evidence_adds_up_over_short_exercises():
    def exercise(name):
        programs = {f"s{n:02}": program(f"{name}{n}", 1)[:400] for n in range(20)}
        programs = {student: "\n".join(text.split("\n")[:4]) for student, text in programs.items()}
        return works(programs | {"zz": SEEN["stripped"](program(f"{name}3", 1), random.Random(0), "")}, name)

    one, several = compare(exercise("a")), compare([work for name in "abcd" for work in exercise(name)])
    assert (one.verdict, one.clusters) == ("too-short", [])
    assert found(several) == [{"s03", "zz"}]
    assert score(several, "s03", "zz") > score(one, "s03", "zz")


UNIQUE = (
    "def uniek(lst):\n    {0} = []\n    for {1} in lst:\n        if {1} not in {0}:\n            {2}\n    return {0}\n"
)
ADDING = ("{0}.append({1})", "{0} += [{1}]", "{0} = {0} + [{1}]")


def short_class():
    """Thirty programs with one and the same normal form."""
    names = itertools.product(("new", "result", "out", "res", "seen"), ("i", "x"), ADDING)
    return {f"s{n:02}": UNIQUE.format(a, b, adding.format(a, b)) for n, (a, b, adding) in enumerate(names)}


def test_among_equal_short_programs_a_padded_copy_is_traced_by_its_names():
    programs = short_class()
    programs["zz"] = programs["s07"].replace("    for", "    extra = 3\n    for")
    comparison = compare(works(programs))
    assert (comparison.pairs[0].left.id, comparison.pairs[0].right.id) == ("s07", "zz")
    assert comparison.verdict == "too-short"


def test_a_short_program_with_many_possible_sources_scores_lower_than_with_one():
    odd = "def uniek(lst):\n    return [x for i, x in enumerate(lst) if lst.index(x) == i]\n"
    one, many = (compare(works(short_class() | {f"z{n}": odd for n in range(count)})) for count in (2, 6))
    assert score(one, "z0", "z1") == one.pairs[0].score > score(many, "z0", "z1")


def test_names_of_ones_own_and_dead_code_in_every_exercise_make_nobody_stand_out():
    own = UNIQUE.format("lijst", "ding", "lijst.append(ding)").replace("lst", "rij") + "ongebruikt = 3\n"
    comparison = compare([work for name in "abcde" for work in works(short_class() | {"zz": f"{own}# {name}"}, name)])
    assert comparison.verdict == "nothing"


def test_one_short_exercise_alone_makes_nobody_stand_out():
    short = {f"s{n:02}": "\n".join(program(f"k{n}", 1).split("\n")[:3]) for n in range(20)}
    comparison = compare(works(honest_class(), "lang") + works(short | {"s01": short["s02"]}, "kort"))
    assert comparison.verdict == "nothing"
    assert (comparison.pairs[0].left.id, comparison.pairs[0].right.id) == ("s01", "s02")


def test_one_copied_exercise_among_honest_ones_stands_out():
    copied = honest_class() | {"s01": program(2)}
    others = [work for name in "abc" for work in works(honest_class(seed=name), name)]
    assert found(compare(works(copied, "d") + others)) == [{"s01", "s02"}]


@pytest.mark.parametrize("programs", [{"a": "x = 1"}, {"a": "", "b": ""}, {"a": program(1), "b": program(1), "c": "#"}])
def test_too_few_programs_give_scores_and_no_ranking(programs):
    comparison = compare(works(programs))
    assert (comparison.verdict, comparison.clusters) == ("too-few", [])
    assert len(comparison.pairs) == len(programs) * (len(programs) - 1) // 2
    assert all(0 <= pair.score <= 1 for pair in comparison.pairs)


def test_no_works_at_all():
    assert compare([]).verdict == "too-few"


def test_rare_wrong_answers_count_and_common_ones_do_not():
    def with_answers(students):
        wrong = tuple((f"f({n})", "-17") for n in range(4))
        return compare(
            ComparedWork(w.author, "", w.files, wrong * (w.author.id in students)) for w in works(honest_class(12))
        )

    nobody, two, everyone = with_answers(()), with_answers(("s01", "s02")), with_answers(honest_class(12))
    assert score(two, "s01", "s02") > score(nobody, "s01", "s02") == score(everyone, "s01", "s02")
    assert two.verdict == "nothing"
    quirks = explain(two.pairs[0].matches[0]).quirks
    assert {quirk.answer for quirk in quirks if quirk.kind == Kind.ANSWER} == {"-17"}


def test_the_evidence_points_at_the_copied_function_and_names_its_quirks():
    taken = program("taken", 1).replace("deel0", "verschl") + "# dit werkt allleen voor even getallen\n"
    taken += "import collections\n"
    programs = honest_class()
    programs |= {"s01": taken + programs["s01"], "s02": programs["s02"] + taken}
    evidence = explain(compare(works(programs)).pairs[0].matches[0])
    longest = max(evidence.stretches, key=lambda stretch: len(stretch.left))
    shift = programs["s02"].count("\n") - taken.count("\n")
    assert set(range(1, taken.count("\n") + 1)) <= set(longest.left)
    assert {line + shift for line in range(1, taken.count("\n") + 1)} <= set(longest.right)
    quirks = {(quirk.kind, quirk.text, quirk.others) for quirk in evidence.quirks}
    assert {(Kind.NAME, "verschl", 0), (Kind.COMMENT, "# dit werkt allleen voor even getallen", 0)} <= quirks
    assert not any(quirk.text == "collections" for quirk in evidence.quirks)
    assert evidence.fragments > evidence.usual_fragments
