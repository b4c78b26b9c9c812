"""Which addresses a platform may have."""

import ipaddress
import re
from urllib.parse import urlsplit

from django.conf import settings

LONGEST = 2000
PICKER = "launch?pick=1"
"""For `own`. The plain launch address does deep linking too, but this one lets the login request tell the two apart."""

# Parsers disagree on the host of an address with a backslash, a space or a user name in it, so those have no origin.
_PLAIN = re.compile(r"https?://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::[0-9]{1,5})?(?:[/?#][!-\[\]-~]*)?", re.I | re.ASCII)


def origin(url: str) -> str | None:
    """As a browser writes it. None unless it is https, or http on this machine while the site is only being tried."""
    if len(url) > LONGEST or not _PLAIN.fullmatch(url):
        return None
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    if parts.scheme == "http" and (settings.SITE_URL.startswith("https:") or not _is_loopback(host)):
        return None
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, {"http": 80, "https": 443}[parts.scheme]) else f":{port}")


def own(name: str) -> str:
    """One of the addresses that a platform is given."""
    return f"{settings.SITE_URL}/lti/{name}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
