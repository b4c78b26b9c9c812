"""OpenID Connect as LTI uses it: the site asks the platform who this is, and checks the answer.

The `state` is signed and holds all that the site has to remember, so a request from a stranger stores nothing.

pylti1p3's MessageLaunch is not used. It accepts a nonce again, and with any state; it accepts a token without an
expiry; it reads only the first audience; and it needs a cookie, which a frame may not have. Its rules for each kind of
message are used.
"""

import secrets
from datetime import timedelta
from typing import Any, NamedTuple
from urllib.parse import urlencode

import jwt
import msgspec
from django.core import signing
from django.db import IntegrityError, transaction
from django.http import QueryDict
from django.utils import timezone
from pylti1p3.exception import LtiException
from pylti1p3.message_validators.deep_link import DeepLinkMessageValidator
from pylti1p3.message_validators.resource_message import ResourceMessageValidator

from grader.web.credentials import digest_of
from grader.web.lti import addresses, platform_keys
from grader.web.lti.claims import LaunchClaims
from grader.web.lti.connection import CallFailed
from grader.web.lti.models import Launch, Platform
from grader.web.names import tidy
from grader.web.visit import Denied

LOGIN_TIME = timedelta(minutes=10)
"""From the login request to the launch."""
TICKET_TIME = timedelta(hours=2)
"""From the launch to the click that opens it."""
CLOCK_SKEW = timedelta(seconds=30)
_SALT = "lti.state"
_VALIDATORS: dict[str, Any] = {
    "LtiResourceLinkRequest": ResourceMessageValidator(),
    "LtiDeepLinkingRequest": DeepLinkMessageValidator(),
}


class Begun(NamedTuple):
    nonce: str
    secret: str
    """For the browser to keep. Only with that can it sign in, so no one can be lured into another's launch."""
    url: str
    """Where the browser goes next."""


class Accepted(NamedTuple):
    platform: Platform
    claims: LaunchClaims
    launch: Launch
    framed: bool


def begin(asked: QueryDict, *, framed: bool) -> Begun:
    if not asked.get("iss") or not asked.get("login_hint"):
        raise Denied(400, "lti.not-a-launch")
    platform = _platform(asked)
    nonce, secret = secrets.token_hex(16), secrets.token_hex(16)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": addresses.own("launch"),
        "state": signing.dumps([platform.id, nonce, digest_of(secret), framed], salt=_SALT),
        "nonce": nonce,
        **{name: asked[name] for name in ("login_hint", "lti_message_hint") if asked.get(name)},
    }
    return Begun(nonce, secret, platform.login_url + ("&" if "?" in platform.login_url else "?") + urlencode(query))


def _platform(asked: QueryDict) -> Platform:
    # Compared here, since PostgreSQL refuses some text that a request can hold.
    found = [each for each in Platform.objects.all() if each.issuer == asked["iss"]]
    if not found:
        raise Denied(403, "lti.unknown-issuer", issuer=tidy(asked.get("iss", "")))
    if client := asked.get("client_id"):
        found = [each for each in found if each.client_id == client]
    elif len(found) > 1:
        found = [each for each in found if asked.get("lti_deployment_id") in each.deployments]
    if len(found) != 1:
        raise Denied(403, "lti.unknown-client")
    return found[0]


def accept(posted: QueryDict) -> Accepted:
    """Once for each login request. Raises Denied."""
    if error := posted.get("error"):
        raise Denied(401, "lti.platform-error", error=tidy(error))
    if not posted.get("id_token") or not posted.get("state"):
        raise Denied(400, "lti.not-a-launch")
    try:
        platform_id, nonce, browser, framed = signing.loads(posted.get("state", ""), salt=_SALT, max_age=LOGIN_TIME)
    except signing.SignatureExpired:
        raise Denied(401, "lti.expired") from None
    except signing.BadSignature:
        raise Denied(400, "lti.not-begun-here") from None
    platform = Platform.objects.filter(id=platform_id).first()
    if platform is None:
        raise Denied(403, "lti.unknown-client")
    body = _verified(posted.get("id_token", ""), platform)
    if body.get("nonce") != nonce:
        raise Denied(401, "lti.not-begun-here")
    message = _message(body)
    if message.deployment not in platform.deployments:
        Platform.objects.filter(id=platform.id).update(refused_deployment=message.deployment)
        raise Denied(403, "lti.unknown-deployment", deployment=message.deployment)
    return Accepted(platform, message, _use_up(nonce, browser), framed)


def _verified(token: str, platform: Platform) -> dict[str, Any]:
    try:
        header = jwt.get_unverified_header(token)
        signed = header.get("alg") in (algorithms := ["RS256", "RS384", "RS512"])
        key = platform_keys.find(platform, header["kid"]) if signed and "kid" in header else None
        if key is None:
            raise jwt.InvalidSignatureError
        body: dict[str, Any] = jwt.decode(
            token,
            key,
            algorithms,
            options={"require": ["exp", "iat"]},
            issuer=[platform.issuer],
            audience=platform.client_id,
            leeway=CLOCK_SKEW,
        )
    except CallFailed:
        raise Denied(503, "lti.no-keys") from None
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
        raise Denied(401, "lti.expired") from None
    except jwt.InvalidIssuerError:
        raise Denied(403, "lti.other-issuer") from None
    except jwt.InvalidAudienceError:
        raise Denied(403, "lti.unknown-client") from None
    except (jwt.DecodeError, RecursionError):
        raise Denied(401, "lti.unsigned") from None
    except jwt.PyJWTError as error:
        raise Denied(400, "lti.incomplete", reason=tidy(str(error))) from None
    # A token for several clients has to say which of them it was given to.
    alone = body["aud"] in (platform.client_id, [platform.client_id])
    if body.get("azp", platform.client_id if alone else None) != platform.client_id:
        raise Denied(403, "lti.unknown-client")
    return body


def _message(body: dict[str, Any]) -> LaunchClaims:
    try:
        message = msgspec.convert(body, LaunchClaims)
        if message.message_type not in _VALIDATORS:
            raise LtiException(f"Unknown message type {message.message_type}")
        _VALIDATORS[message.message_type].validate(body)
    except (ValueError, LtiException, AttributeError) as error:
        raise Denied(400, "lti.incomplete", reason=tidy(str(error))) from None
    return message


def _use_up(nonce: str, browser: str) -> Launch:
    try:
        with transaction.atomic():
            Launch.objects.filter(made__lt=timezone.now() - TICKET_TIME).delete()
            return Launch.objects.create(nonce=nonce, browser=browser)
    except IntegrityError:
        raise Denied(401, "lti.replayed") from None
