"""Every call to a platform: only to its own addresses, within limits, and with one kind of error."""

import contextlib
import re
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from urllib.parse import urljoin

import requests
import urllib3
from django.utils.http import parse_http_date_safe
from pylti1p3.exception import LtiException
from pylti1p3.service_connector import ServiceConnector, TServiceConnectorResponse

from grader.version import VERSION
from grader.web.lti import addresses, keys
from grader.web.lti.models import Platform
from grader.web.names import tidy

CONNECT_SECONDS = 5
ANSWER_SECONDS = 20
ANSWER_BYTES = 20_000_000
PAGES = 1000
_LONGEST_WAIT = 24 * 3600

_tokens: dict[tuple[object, ...], tuple[str, float]] = {}


class CallFailed(Exception):
    """`reason` completes the phrase key `lti.problem-`. `detail` is the platform's own text, for teachers only."""

    def __init__(self, reason: str, detail: str = "", *, status: int = 0, wait: float = 0) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = tidy(detail)
        self.status = status
        self.wait = wait
        """The seconds for which the platform has asked to be left alone."""

    @property
    def is_general(self) -> bool:
        """Whether any other request would fail as well."""
        return self.reason in ("unreachable", "busy", "down", "no-token")


class GuardedSession(requests.Session):
    """Follows no redirect, and raises CallFailed for anything but a success."""

    def __init__(self, origins: Collection[str], seconds: float = ANSWER_SECONDS) -> None:
        super().__init__()
        self._origins = origins
        self._seconds = seconds
        self.headers["User-Agent"] = f"nakijker/{VERSION}"
        self.next_page: str | None = None
        """From the latest answer's Link header."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        url = request.url or ""
        origin = addresses.origin(url)
        if origin not in self._origins:
            raise CallFailed("foreign", origin or url)
        options.update(stream=True, timeout=(min(CONNECT_SECONDS, self._seconds), self._seconds))
        end = time.monotonic() + self._seconds
        try:
            # The adapter itself, because a session reads the whole body of a redirect even if it does not follow it.
            with self.get_adapter(url).send(request, **_for_adapter(options)) as response:
                response._content = _body(response, end)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise CallFailed("unreachable", f"{origin} ({type(error).__name__})") from None
        if not 200 <= response.status_code < 300:
            raise _failure(response)
        following = next_link(response.headers.get("Link", ""))
        self.next_page = urljoin(url, following) if following else None
        return response


def next_link(header: str) -> str | None:
    """By RFC 8288. requests misses some forms, and whoever is on a page that was missed would lose access."""
    for url, parameters in re.findall(r"<([^<>]*)>([^<]*)", header):
        relation = re.search(r';\s*rel\s*=\s*("[^"]*"|[^\s;,]+)', parameters.lower())
        if relation and "next" in relation[1].strip('"').split():
            return str(url)
    return None


def _for_adapter(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name != "allow_redirects"}


def _body(response: requests.Response, end: float) -> bytes:
    """A socket's time limit starts anew with each byte, so the whole needs one of its own."""
    body = bytearray()
    while piece := response.raw.read1(65536, decode_content=True):
        body += piece
        if len(body) > ANSWER_BYTES:
            raise CallFailed("garbled", f"> {ANSWER_BYTES // 1_000_000} MB")
        if time.monotonic() > end:
            raise requests.Timeout
    return bytes(body)


def _failure(response: requests.Response) -> CallFailed:
    status = response.status_code
    words = (
        "" if "html" in response.headers.get("Content-Type", "") else response.content[:300].decode(errors="replace")
    )
    detail = f"{status} {response.reason or ''} {words}"
    wait, is_down = _retry_after(response), status >= 500 or status == 408
    # Canvas has long answered 403 where others answer 429.
    if status == 429 or (is_down and wait) or (status == 403 and b"Rate Limit Exceeded" in response.content):
        return CallFailed("busy", detail, status=status, wait=wait)
    if is_down:
        return CallFailed("down", detail, status=status)
    return CallFailed({404: "gone", 410: "gone", 409: "newer"}.get(status, "refused"), detail, status=status)


def _retry_after(response: requests.Response) -> float:
    text = response.headers.get("Retry-After", "").strip()
    seconds = float(text) if text.isdecimal() else (parse_http_date_safe(text) or 0) - time.time()
    return min(max(seconds, 0), _LONGEST_WAIT)


@contextlib.contextmanager
def reading() -> Iterator[None]:
    """Around code that takes an answer apart. pylti1p3 trusts its shape, and so fails in many ways."""
    try:
        yield
    except (LtiException, AssertionError, AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise CallFailed("garbled", str(error)) from None


class Connector(ServiceConnector):
    def __init__(self, platform: Platform) -> None:
        self._session = GuardedSession(platform.origins)
        super().__init__(keys.registration(platform), self._session)
        # The library's key for a token leaves out the client, and one issuer can have several.
        self._owner = (platform.id, platform.client_id, platform.token_url)

    def close(self) -> None:
        self._session.close()

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, until = _tokens.get((*self._owner, scope_key), ("", 0))
        return token if time.time() < until else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        _tokens[*self._owner, scope_key] = access_token, time.time() + float(expires_in or 3600) * 0.9

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            with reading():
                return super().get_access_token(scopes)
        except CallFailed as failed:
            # Without the status, which would be taken for that of the request that needed the token.
            reason = failed.reason if failed.is_general else "no-token"
            raise CallFailed(reason, failed.detail, wait=failed.wait) from None

    def make_service_request(self, scopes: Sequence[str], url: str, **options: Any) -> TServiceConnectorResponse:
        try:
            return super().make_service_request(scopes, url, **options)
        except CallFailed as failed:
            if failed.status != 401:
                raise
        # A platform can forget a token before its time.
        _tokens.pop((*self._owner, self._scope_key(scopes)), None)
        return super().make_service_request(scopes, url, **options)

    def pages(self, scope: str, url: str, media_type: str) -> Iterator[object]:
        """The library stops after one page where a Link header has no quotes, and never where pages form a ring."""
        seen: set[str] = set()
        following: str | None = url
        while following:
            if following in seen or len(seen) == PAGES:
                raise CallFailed("endless")
            seen.add(following)
            body = self.make_service_request([scope], following, accept=media_type)["body"]
            # Some platforms name the next page in the body.
            following = self._session.next_page or (str(body.get("next") or "") if isinstance(body, dict) else None)
            yield body
