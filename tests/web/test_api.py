"""The API, its limits, and `grader submit`."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone
from harness import run, write
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import hostile
from sites import HIDDEN, PATIENCE, RIGHT, WRONG, Client

from grader.web import limits, marks, throttle
from grader.web.models import StoredDecision, StoredResult, StoredSubmission
from grader.web.visit import Denied


def handed_in(files, assignment="week1", exercise="som"):
    return {"assignment": assignment, "exercise": exercise, "files": files}


def without_hints(result):
    """The site also searches among classmates' programs, so its hints and what they explain may be other ones."""
    for part in result["parts"]:
        part.update(findings=bool(part["findings"]), trace=part["trace"] and part["trace"]["rows"])
    return result


def test_health(site):
    assert Client(site).get("/healthz").status == 200


@pytest.mark.parametrize("code", [RIGHT, WRONG, "def som(n:\n", "", "def som(n): return '\\ud800\\0'"])
def test_the_result_is_that_of_check(site, student, tmp_path, code):
    answer = student.graded(code)
    checked = run("check", write(tmp_path, {"som.py": code}) / "som.py", "-f", "json", cwd=site.folder)
    assert without_hints(answer["result"]) == without_hints(json.loads(checked.stdout))
    assert HIDDEN not in json.dumps(answer["result"])


def test_a_wrong_program_gets_its_hint_and_staff_keep_the_rest(student):
    answer = student.graded(WRONG)
    assert "line-hint" in [finding["code"] for finding in answer["result"]["parts"][0]["findings"]]
    stored = StoredResult.objects.get(submission=answer["id"])
    assert (stored.score, stored.share, stored.digest) == (2.5, 0.25, stored.result.provenance.digest)
    assert HIDDEN in stored.json
    assert "repaired" in stored.json
    assert "repaired" not in json.dumps(answer)


def test_of_several_files_the_right_one_is_graded_and_imports_the_others(student):
    files = {"hulp.py": RIGHT.replace("som", "tel"), "map/taak.py": "from hulp import tel\ndef som(n): return tel(n)"}
    result = student.graded(files)["result"]
    assert (result["submission"], result["status"]) == ("taak.py", "passed")


def test_a_notebook(student):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": [RIGHT], "outputs": ["x" * 2_000_000]}]})
    assert student.graded({"som.ipynb": notebook})["result"]["status"] == "passed"


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer x", "Basic eDp5", "Bearer \xe9"])
def test_without_a_valid_token(site, header):
    answer = Client(site).request("POST", "/api/submissions", b"{}", {"Authorization": header} if header else {})
    assert (answer.status, answer.json["error"]) == (401, "no-token")


def test_a_link_is_no_token(site, student):
    assert Client(site, token=student.link.rpartition("/")[2]).api("assignments").status == 401


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"\xff", 400),
        (b"[" * 100_000, 400),
        (b'{"x":' + b"[" * 100_000, 400),
        ({"assignment": "week1"}, 400),
        (handed_in({}), 400),
        (handed_in({"som.py": 5}), 400),
        (handed_in({"som.py": "\ud800"}), 400),
        (handed_in({"a\0.py": RIGHT}), 400),
        (handed_in({"..": RIGHT}), 400),
        (handed_in({"a/som.py": RIGHT, "b/som.py": RIGHT}), 400),
        (handed_in({"som.py": RIGHT}, "future"), 404),
        (handed_in({"som.py": RIGHT}, "week\0"), 404),
        (handed_in({"som.py": RIGHT}, exercise="../exercises/som"), 404),
        (handed_in({f"m{n}.py": "" for n in range(limits.FILES + 1)}), 413),
        (handed_in({"som.py": "#" * (limits.CODE_BYTES + 1)}), 413),
        (handed_in({"som.ipynb": "#" * limits.SUBMISSION_BYTES}), 413),
    ],
    ids=lambda each: ascii(each)[:60],
)
def test_what_is_refused_is_not_stored_and_has_a_reason(student, body, status):
    answer = student.api("submissions", body)
    assert answer.status == status
    assert answer.json["message"]
    assert not StoredSubmission.objects.filter(member=student.member).exists()


def test_no_name_or_text_gets_past_as_markup_or_breaks_a_page(enrol):
    @settings(max_examples=10)
    @given(hostile, hostile, st.sampled_from(["print({!r})", "def som(n): return {!r}", "{}"]))
    def check(name, text, form):
        student = enrol()
        answer = student.api("submissions", handed_in({name + ".py": form.format(text)}))
        assert answer.status in (201, 400)
        if answer.status == 201:
            number = student.wait(answer.json["id"], ("graded", "done"))["id"]
            for path in (f"/attempts/{number}/", "/assignments/week1/som/"):
                page = student.get(path)
                assert page.status == 200
                assert not any(markup in page.text for markup in ("<script>alert", "<img src=x", '<b id="x'))
            assert student.get(f"/attempts/{number}/download").status == 200

    check()


@pytest.mark.parametrize("number", ["0", "9" * 30, "x", "-1"])
def test_a_submission_that_does_not_exist(student, number):
    assert student.api(f"submissions/{number}").json["error"] == "not-found"


def earlier(member, count, ago, size=1):
    row = {"member": member, "assignment": "gone", "exercise": "som", "name": "", "packed": b"", "size": size}
    StoredSubmission.objects.bulk_create(StoredSubmission(received=timezone.now() - ago, **row) for _ in range(count))


@pytest.mark.parametrize(("most", "span"), limits.SUBMISSIONS)
def test_past_the_rate_only_that_student_waits(enrol, most, span):
    student, other = enrol(), enrol()
    earlier(student.member, most, span + timedelta(seconds=1))
    # These still count however long the requests take.
    earlier(student.member, most - 1, span - timedelta(seconds=PATIENCE))
    student.submit(RIGHT)
    answer = student.api("submissions", handed_in({"som.py": RIGHT}))
    assert answer.status == 429
    assert 0 < int(answer.headers["Retry-After"]) <= PATIENCE
    other.submit(RIGHT)
    StoredSubmission.objects.filter(member=student.member, assignment="gone").delete()


def test_a_day_has_a_limit_in_bytes(student):
    earlier(student.member, 1, timedelta(hours=2), limits.BYTES_A_DAY + 1)
    assert student.api("submissions", handed_in({"som.py": RIGHT})).json["error"] == "too-much-today"
    StoredSubmission.objects.filter(member=student.member).delete()


def test_only_heavy_requests_use_up_a_students_share_of_the_server():
    for _ in range(10_000):
        throttle.WORK.charge(-1, 0.01)
    throttle.WORK.check(-1)
    throttle.WORK.charge(-2, limits.WORK_SECONDS + 1)
    with pytest.raises(Denied):
        throttle.WORK.check(-2)


def test_a_client_cannot_choose_its_time_of_receipt(student):
    before, body = timezone.now(), json.dumps(handed_in({"som.py": RIGHT})).encode()
    headers = {"Authorization": f"Bearer {student.token}", "Grader-Received": "1000", "grader_received": "1000"}
    number = student.request("POST", "/api/submissions", body, headers).json["id"]
    assert before <= StoredSubmission.objects.get(id=number).received <= timezone.now()


def test_a_submission_cannot_be_changed(student):
    stored = StoredSubmission.objects.get(id=student.submit(RIGHT))
    with pytest.raises(TypeError, match="never changed"):
        stored.save()


def test_work_that_does_not_count_is_told_so_at_once(student, tmp_path):
    def too_late(assignment):
        return student.api("submissions", handed_in({"som.py": RIGHT}, assignment)).json["too_late"]

    assert [too_late(each) for each in ("week1", "late", "closed")] == [False, False, True]
    assert "telt niet mee" in submit(student, tmp_path, RIGHT, "-a", "closed", "--no-wait").stdout
    marks.decide(StoredDecision(member=student.member, assignment="closed", due=timezone.now() + timedelta(days=1)))
    assert not too_late("closed")


def submit(client, tmp_path, content, *options, name="som.py", to=None, token=None):
    write(tmp_path, {name: content})
    environment = {"GRADER_TOKEN": client.token if token is None else token, "no_proxy": "127.0.0.1"}
    return run("submit", name, "--to", to or client.site.url, *options, cwd=tmp_path, env=environment)


def test_submit_shows_the_report_and_the_mark(student, tmp_path):
    done = submit(student, tmp_path, ("# één\r\n" + WRONG).encode("utf-16"), "-a", "week1", name="taak.py")
    assert done.returncode == 1
    assert "Ingediend voor som in week1" in done.stdout
    assert "som(3)" in done.stdout
    assert "5 van de 20" in done.stdout
    assert StoredSubmission.objects.get(member=student.member).files["taak.py"].decode() == "# één\n" + WRONG


@pytest.mark.any_database
def test_submit_as_json_to_the_address_of_any_page(site, student, tmp_path):
    done = submit(student, tmp_path, RIGHT, "-a", "best", "-f", "json", to=f"{site.url}/assignments/best/som/")
    assert (done.returncode, json.loads(done.stdout)["score"]) == (0, 10)


@pytest.mark.any_database
def test_submit_in_an_exam_gives_nothing_away(student, tmp_path):
    done = submit(student, tmp_path, WRONG, "-a", "exam", "--lang", "en")
    assert done.returncode == 0
    assert done.stdout.splitlines()[1:] == ["You will see your points and feedback once your teacher releases them."]


@pytest.mark.parametrize(
    ("content", "options", "token", "words"),
    [
        (RIGHT, [], None, "meer dan één opdracht"),
        (RIGHT, ["-a", "future"], None, "geen opdracht `future` open"),
        (RIGHT, ["-e", "ducci"], None, "geen oefening `ducci` open"),
        (b"%PDF-1.7", ["-a", "week1"], None, "PDF"),
        (RIGHT, ["-a", "week1"], "", "Zet eerst je token"),
        (RIGHT, ["-a", "week1"], "t123", "kent het token"),
    ],
)
@pytest.mark.any_database
def test_submit_says_why_nothing_was_handed_in(student, tmp_path, content, options, token, words):
    done = submit(student, tmp_path, content, *options, token=token)
    assert done.returncode == 2
    assert words.lower() in done.stderr.lower()
    assert not StoredSubmission.objects.filter(member=student.member).exists()
