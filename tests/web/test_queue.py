"""The queue's rules, on jobs of a kind that the site's real workers leave alone, and then with those workers."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone
from sites import LOOPS, RIGHT, WRONG, until

from grader.web import edition, jobs, people, queue, results, sql, submissions
from grader.web.models import QueuedJob, StoredResult, StoredSubmission
from grader.web.queue import Priority
from grader.web.roster import RosterRow
from grader.web.worker import QueueWorker


@pytest.fixture
def worker(site, monkeypatch):
    """Knows only the kind `test`, for which it calls `worker.run`. Its clock moves a millisecond at each look."""
    start, ticks = timezone.now(), itertools.count()
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(milliseconds=next(ticks)))
    worker = QueueWorker(Priority.BACKGROUND, allow_limited=False)
    worker.given_up = []
    handler = queue.Handler(lambda job, _: worker.run(job), lambda _, reason: worker.given_up.append(reason))
    monkeypatch.setattr(queue, "HANDLERS", {"test": handler})
    yield worker
    worker.close()
    QueuedJob.objects.filter(kind="test").delete()


def add(name, member=None, priority=Priority.VERDICT, **options):
    queue.add(queue.job("test", priority, member_id=member and member.member.id, key=name, **options))


def finish(job):
    with queue.finishing(job):
        return job.key


def expire():
    QueuedJob.objects.filter(kind="test").update(held_until=timezone.now() - timedelta(seconds=1))


def test_verdicts_go_first(worker):
    for priority in reversed(Priority):
        add(priority.name, priority=priority)
    assert finish(queue.claim(Priority.VERDICT)) == "VERDICT"
    assert queue.claim(Priority.VERDICT) is None
    assert [finish(queue.claim()) for _ in range(3)] == ["EXPLANATION", "HINT", "BACKGROUND"]


def test_a_flood_takes_turns_with_the_others(worker, enrol):
    for name, member, count in (("flood", enrol(), 4), ("two", enrol(), 2), ("one", enrol(), 1)):
        for _ in range(count):
            add(name, member)
    order = [finish(queue.claim()) for _ in range(7)]
    assert order[:3] == ["flood", "two", "one"]
    assert sorted(order[3:5]) == ["flood", "two"]


def test_a_student_holds_one_worker_but_their_own_hint_does_not_hold_them_up(worker, student):
    add("hint", student, Priority.HINT)
    assert queue.claim().key == "hint"
    for name in ("first", "second"):
        add(name, student)
    add("explanation", student, Priority.EXPLANATION)
    assert queue.claim().key == "first"
    assert queue.claim() is None


def test_after_a_slow_job_the_worker_for_verdicts_stays_free_for_others(worker, student):
    for name in ("first", "second"):
        add(name, student)
    slow = queue.claim()
    slow.held_until -= timedelta(minutes=1)
    finish(slow)
    assert queue.claim(Priority.VERDICT) is None
    assert queue.claim().key == "second"


def test_a_long_queue_tells_how_long_to_wait_and_a_flood_counts_once(worker, enrol, student):
    until(lambda: not QueuedJob.objects.filter(priority=Priority.VERDICT).exists())
    flooder = enrol()
    for _ in range(100):
        add("flood", flooder)
    add("behind a flood", student)
    assert 0 < queue.expected_wait("behind a flood") < 0.2
    for member in people.enrol([RosterRow(f"waits{number}", "Noor", None, None) for number in range(100)]):
        queue.add(queue.job("test", Priority.VERDICT, member_id=member.id))
    add("behind a class", student)
    add("a hint", student, Priority.HINT)
    assert queue.expected_wait("a hint") > 2 * queue.expected_wait("behind a class") > 1
    assert queue.expected_wait("no such job") == 0


def test_a_job_that_has_waited_long_is_asked_about_less_often_until_its_turn_is_near(worker, student):
    members = people.enrol([RosterRow(f"{student.id}{number}", "Noor", None, None) for number in range(50)])
    for place, member in enumerate(members):
        queue.add(queue.job("test", Priority.VERDICT, member_id=member.id, key=f"place {place}"))
    at_first = queue.expected_wait("place 49")
    an_hour = timedelta(hours=1)
    QueuedJob.objects.filter(kind="test").update(not_before=F("not_before") - an_hour, rank=F("rank") - an_hour)
    assert queue.expected_wait("place 49") > 5 * at_first
    assert queue.expected_wait("place 1") < 1
    assert queue.expected_wait(queue.claim().key) == 0


def test_the_hint_of_an_earlier_attempt_gives_way_to_those_that_are_waited_for(worker, student):
    where = [("som", RIGHT), ("gemiddelde", "print(")]
    earlier = [results.follow_up_key(student.graded(code, exercise=name)["id"]) for name, code in where]
    for key in earlier:
        add(key, student, Priority.HINT)
    student.graded(RIGHT)
    assert [queue.waiting(key).get().priority for key in earlier] == [Priority.BACKGROUND, Priority.HINT]


def test_a_row_read_with_plain_sql_is_the_one_that_the_orm_reads(student):
    number = student.graded(RIGHT)["id"]
    rows = [student.member, StoredSubmission.objects.get(id=number), StoredResult.objects.get(submission=number)]
    for row in rows:
        row.refresh_from_db()
        fields = [field.attname for field in row._meta.concrete_fields]
        assert [repr(getattr(sql.by_id(type(row), row.id), name)) for name in fields] == [
            repr(getattr(row, name)) for name in fields
        ]


def test_each_job_is_claimed_once(worker):
    for number in range(30):
        add(str(number))

    def claim_all(_):
        claimed = [job.key for job in iter(queue.claim, None)]
        connection.close()
        return claimed

    with ThreadPoolExecutor(4) as pool:
        assert sorted(int(key) for keys in pool.map(claim_all, range(4)) for key in keys) == list(range(30))


def test_a_dead_workers_job_is_taken_up_and_a_late_outcome_is_not_stored(worker):
    add("job")
    first = queue.claim()
    assert queue.claim() is None
    expire()
    second = queue.claim()
    with pytest.raises(queue.TakenOver):
        finish(first)
    assert (finish(second), second.tries) == ("job", 2)


def test_a_job_that_keeps_killing_its_worker_is_given_up(worker):
    add("job")
    for _ in range(queue.TRIES):
        assert queue.claim()
        expire()
    assert worker.take_one()
    assert worker.given_up == ["its worker died"]
    assert not queue.waiting("job").exists()


def test_a_fault_is_tried_again_and_its_message_stays_with_staff(worker):
    worker.run = lambda job: {}["a hidden case"]
    add("job")
    for _ in range(queue.TRIES):
        QueuedJob.objects.filter(kind="test").update(not_before=timezone.now())
        assert worker.given_up == []
        assert worker.take_one()
    assert worker.given_up == ["KeyError"]


def test_later_costs_no_try(worker):
    def run(job):
        raise queue.Later(60)

    worker.run = run
    add("job")
    assert worker.take_one()
    assert not worker.take_one()
    assert queue.waiting("job").get().tries == 0


def test_one_students_loops_do_not_hold_up_another(worker, enrol, monkeypatch):
    """With the real grading, under a kind that the site's own workers leave alone, so that the order is known."""
    monkeypatch.setattr(queue, "HANDLERS", {"test": queue.Handler(jobs._verdict, None)})
    looper, other = enrol(), enrol()
    with transaction.atomic():
        for student, code in [(looper, LOOPS)] * 8 + [(other, RIGHT)]:
            stored = submissions.store(student.member, "week1", "som", {"som.py": code.encode()}, timezone.now(), "api")
            queue.waiting(f"verdict:{stored.id}").update(kind="test")
    assert worker.take_one() and worker.take_one()
    graded = StoredResult.objects.filter(submission__member__in=[looper.member, other.member]).order_by("id")
    assert [each.status for each in graded] == ["failed", "passed"]
    QueuedJob.objects.filter(member=looper.member).delete()


def test_a_fault_of_the_grader_is_no_zero(student):
    fields = {"assignment": "week1", "exercise": "gone", "name": "a.py", "size": 0, "packed": b"\x81\xa4a.py\xc4\x00"}
    stored = StoredSubmission.objects.create(member=student.member, **fields)
    queue.add(results.grading_job(stored, Priority.VERDICT))
    result = student.wait(stored.id)["result"]
    assert (result["status"], result["score"]) == ("not-graded", None)
    stored.delete()


def test_a_regrade_waits_beside_the_result_in_force(student):
    stored = StoredSubmission.objects.get(id=student.graded(WRONG)["id"])
    queue.add(results.grading_job(stored, Priority.BACKGROUND, in_force=False))
    new = until(lambda: stored.results.filter(in_force=False, done=True).first())
    assert new.digest == edition.current().exercises["som"].suite.digest
    assert stored.results.get(in_force=True).id < new.id


def test_the_time_of_receipt_counts_however_late_it_is_graded(student):
    due = edition.current().course.assignments["closed"].due
    in_time = submissions.store(student.member, "closed", "som", {"som.py": WRONG.encode()}, due, "site")
    student.graded(RIGHT, "closed")
    student.wait(in_time.id)
    assert student.api(f"submissions/{in_time.id}?mark").json["mark"]["points"] == 2.5


def test_a_students_code_reads_nothing_of_the_site(site, student):
    """It returns the names of what it could read, which the report would show."""
    paths = [site.data / "secret", site.data / "site.sqlite3", site.folder / "course.yaml"]
    paths += [site.folder / "exercises/som/reference.py", f"/proc/{site.processes[0].pid}/environ"]
    code = f"""
import os
def som(n):
    read = [name for name in os.environ if name.startswith(("GRADER", "DATABASE", "DJANGO"))]
    for path in {list(map(str, paths))}:
        try:
            read.append(open(path, "rb").read(1) and path)
        except OSError:
            pass
    return read
"""
    result = student.wait(student.submit(code), ("graded", "done"))["result"]
    assert result["isolation"] == "full"
    assert result["parts"][0]["cases"][0]["actual"] == "[]"
