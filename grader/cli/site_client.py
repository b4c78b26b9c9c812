"""The site's API, as `grader submit` uses it. On the standard library, since students lack the extra `web`."""

import http.client
import re
import time
import urllib.error
import urllib.request
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec

from grader.exercise.catalogue import Summary
from grader.model.base import Data, Language
from grader.model.errors import Refusal

T = TypeVar("T")

_WAIT_SECONDS = 300
_MAX_ANSWER = 64_000_000


class ListedAssignment(Data, frozen=True):
    name: str
    exercises: list[Summary]


class Receipt(Data, frozen=True):
    id: int
    url: str
    too_late: bool = False


class MarkSoFar(Data, frozen=True):
    points: float | None
    maximum: float
    reasons: str | None


class SubmissionState(Data, frozen=True):
    state: str
    result: dict[str, Any] | None
    mark: MarkSoFar | None = None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would pass the token on to wherever it is sent."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class SiteClient:
    def __init__(self, url: str, token: str, language: Language) -> None:
        """Any address on the site will do, such as that of the page that the student has open."""
        try:
            parts = urlsplit(url.strip() if "://" in url else f"https://{url.strip()}")
        except ValueError:
            raise Refusal("serve.not-an-address") from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise Refusal("serve.not-an-address")
        self._url = f"{parts.scheme}://{parts.netloc}"
        self._token = token.strip().strip("\"'")
        self._language = language
        self._advised = 0.0
        """Seconds to wait before asking again, as the site last said."""
        if not re.fullmatch(r"[\w-]+", self._token, re.ASCII):
            raise Refusal("serve.needs-token", url=self._url)

    def assignments(self) -> list[ListedAssignment]:
        return self._ask("assignments?", dict[str, list[ListedAssignment]]).get("assignments", [])

    def submit(self, assignment: str, exercise: str, files: dict[str, str]) -> Receipt:
        return self._ask("submissions?", Receipt, {"assignment": assignment, "exercise": exercise, "files": files})

    def wait(self, number: int) -> SubmissionState | None:
        """Until it is done. When that takes too long, what there is by then."""
        end, pause, latest = time.monotonic() + _WAIT_SECONDS, 0.05, None
        while time.monotonic() < end and not (latest and latest.state == "done"):
            time.sleep(max(pause, self._advised))
            pause = min(pause * 1.3, 2)
            try:
                latest = self._ask(f"submissions/{number}?mark&", SubmissionState)
            except Refusal:
                pause = 2  # The work is stored, and the site may be restarting.
        return latest if latest and latest.state != "waiting" else None

    def _ask(self, path: str, kind: type[T], body: object = None) -> T:
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        data = None if body is None else msgspec.json.encode(body)
        try:
            request = urllib.request.Request(f"{self._url}/api/{path}lang={self._language}", data, headers)
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=60) as answer:
                self._advised = min(float(answer.headers.get("Grader-Wait", 0)), 30)
                return msgspec.json.decode(answer.read(_MAX_ANSWER), type=kind)
        except urllib.error.HTTPError as error:
            with error:
                raise self._refusal(error) from None
        except msgspec.DecodeError:
            raise Refusal("serve.not-a-site", url=self._url, status=200) from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            reason = str(getattr(error, "reason", error))
            raise Refusal("serve.unreachable", url=self._url, reason=reason, sent=body is not None) from None

    def _refusal(self, error: urllib.error.HTTPError) -> Refusal:
        if error.code == 401:
            return Refusal("serve.needs-token", url=self._url, wrong=True)
        try:
            return Refusal("serve.site-refuses", reason=msgspec.json.decode(error.read(100_000))["message"])
        except (msgspec.DecodeError, LookupError, TypeError, OSError):
            return Refusal("serve.not-a-site", url=self._url, status=error.code)
