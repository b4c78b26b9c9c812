"""The public keys with which a platform signs its launches, kept in this process for a while.

Anyone can send a launch that names an unknown key, and a request thread waits for each fetch. So fetches are few.
"""

import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any

import jwt

from grader.web.lti import connection
from grader.web.lti.models import Platform

FRESH_SECONDS = 600
STALE_SECONDS = 24 * 3600
"""How long the last keys serve while the platform gives no others."""
FETCHES_A_MINUTE = 12
_FETCH_SECONDS = 5
_SHORTEST_KEY = 2048


@dataclass
class _Known:
    keys: dict[str, Any] = field(default_factory=dict)
    fetched: float = 0
    failed: float = 0
    fetches: deque[float] = field(default_factory=lambda: deque([0.0] * FETCHES_A_MINUTE, FETCHES_A_MINUTE))
    lock: threading.Lock = field(default_factory=threading.Lock)


_known: dict[str, _Known] = defaultdict(_Known)


def find(platform: Platform, key_id: str) -> Any:
    """None if the platform has no such key. Raises CallFailed if that cannot be known."""
    known, asked = _known[platform.keys_url], time.time()
    if key_id not in known.keys or asked - known.fetched > FRESH_SECONDS:
        with known.lock:
            now = time.time()
            if known.fetched < asked and now - known.failed > _FETCH_SECONDS and now - known.fetches[0] > 60:
                _fetch(platform, known)
    key = known.keys.get(key_id) if asked - known.fetched < STALE_SECONDS else None
    if key is None and known.failed > known.fetched:
        raise connection.CallFailed("unreachable")
    return key


def _fetch(platform: Platform, known: _Known) -> None:
    known.fetches.append(time.time())
    try:
        with connection.GuardedSession(platform.origins, _FETCH_SECONDS) as session, connection.reading():
            listed = session.get(platform.keys_url).json()["keys"]
            known.keys = {each["kid"]: key for each in listed if "kid" in each and (key := _usable(each))}
        known.fetched = time.time()
    except connection.CallFailed:
        known.failed = time.time()


def _usable(listed: dict[str, Any]) -> Any:
    if listed.get("kty") != "RSA" or listed.get("use", "sig") != "sig":
        return None
    try:
        key = jwt.PyJWK({name: listed[name] for name in ("kty", "n", "e")}).key
    except (jwt.PyJWTError, KeyError, ValueError):
        return None
    return key if key.key_size >= _SHORTEST_KEY else None
