"""Dynamic registration: an LMS's administrator pastes one address, and the two sides tell each other the rest."""

import secrets
from datetime import timedelta
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils import timezone
from pylti1p3.dynamic_registration import DynamicRegistration

from grader.model.base import Data
from grader.web import credentials, pages
from grader.web.lti import addresses, claims, frames
from grader.web.lti.connection import CallFailed, GuardedSession, reading
from grader.web.lti.models import Invitation, Platform
from grader.web.names import tidy
from grader.web.staff import log
from grader.web.visit import Denied, Visit

INVITATION_TIME = timedelta(days=14)
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
_SECONDS = 10
_SCOPES = (claims.SCORE_SCOPE, claims.COLUMNS_SCOPE, claims.READ_COLUMNS_SCOPE, claims.ROSTER_SCOPE)


class OpenIdConfiguration(Data, frozen=True):
    issuer: claims.Id
    authorization_endpoint: claims.Url
    token_endpoint: claims.Url
    jwks_uri: claims.Url
    registration_endpoint: claims.Url
    authorization_server: claims.Url | None = None
    scopes_supported: list[str] | None = None
    about: dict[str, Any] = msgspec.field(name=_PLATFORM, default_factory=dict)

    @property
    def family(self) -> str:
        return str(self.about.get("product_family_code", ""))


def invite() -> str:
    """The address to paste."""
    secret = secrets.token_hex(20)
    Invitation.objects.create(digest=credentials.digest_of(secret), expires=timezone.now() + INVITATION_TIME)
    return f"{addresses.own('register')}?invitation={secret}"


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(used=False, expires__gt=timezone.now())


@frames.for_lms
def register(request: Visit) -> HttpResponse:
    digest = credentials.digest_of(request.GET.get("invitation", ""))
    invitation = open_invitations().filter(digest=digest)
    configuration_url = request.GET.get("openid_configuration")
    if not configuration_url and invitation.exists():
        return pages.page(request, "lti/paste.html")
    if not configuration_url or not invitation.update(used=True):
        raise Denied(403, "lti.not-invited")
    try:
        with reading():
            platform = _Registration(configuration_url, request.GET.get("registration_token")).register()
    except BaseException as error:
        Invitation.objects.filter(digest=digest).update(used=False)
        if not isinstance(error, CallFailed):
            raise
        # Only the status, or whoever is invited could read pages that only this machine can reach.
        detail = str(error.status or "") if error.status or error.reason == "garbled" else error.detail
        problem = pages.say(f"lti.problem-{error.reason}", detail=detail)
        raise Denied(400, "lti.not-registered", problem=problem) from None
    return pages.page(request, "lti/registered.html", platform=platform)


class _Registration(DynamicRegistration):
    def __init__(self, configuration_url: str, token: str | None) -> None:
        self._url = configuration_url
        self._token = token
        self._origins = [_origin(configuration_url)]

    def get_request_session(self) -> GuardedSession:
        return GuardedSession(self._origins, _SECONDS)

    def get_openid_configuration_endpoint(self) -> str:
        return self._url

    def get_registration_token(self) -> Any:
        return self._token

    def get_openid_configuration(self) -> dict[str, Any]:
        """The library believes any issuer, and leaves out the token, which Canvas wants here too."""
        headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {self._token}"} if self._token else {})
        with self.get_request_session() as session:
            answer: dict[str, Any] = session.get(self._url, headers=headers).json()
        told = self._told = msgspec.convert(answer, OpenIdConfiguration)
        # Otherwise one LMS could register under another's name, and launch as that one's people.
        under, path = urlsplit(told.issuer).path.rstrip("/") + "/", urlsplit(self._url).path
        if addresses.origin(told.issuer) != self._origins[0] or not path.startswith(under) or ".." in unquote(path):
            raise Denied(403, "lti.not-its-issuer", issuer=told.issuer, origin=self._origins[0])
        own = (told.authorization_endpoint, told.token_endpoint, told.jwks_uri, told.registration_endpoint)
        self._origins += map(_origin, own)
        return answer

    def lti_registration_data(self) -> dict[str, Any]:
        launch, name = addresses.own("launch"), pages.course_title() or "Nakijker"
        picker: dict[str, Any] = {
            "type": "LtiDeepLinkingRequest",
            "target_link_uri": addresses.own(addresses.PICKER),
            "label": name,
        }
        tool = {
            "domain": urlsplit(settings.SITE_URL).netloc,
            "target_link_uri": launch,
            "description": pages.say("lti.description").bare(),
            "claims": ["iss", "sub", "name", "given_name", "family_name"],
            "messages": [picker],
        }
        if self._told.family == "canvas":
            picker["placements"] = ["assignment_selection", "link_selection"]
            tool["https://canvas.instructure.com/lti/privacy_level"] = "name_only"
        supported = self._told.scopes_supported or _SCOPES
        return {
            "application_type": "web",
            "response_types": self.response_types,
            "grant_types": self.grant_types,
            "client_name": name,
            "initiate_login_uri": addresses.own("login"),
            "redirect_uris": [launch],
            "jwks_uri": addresses.own("jwks"),
            "token_endpoint_auth_method": "private_key_jwt",
            "scope": " ".join(scope for scope in _SCOPES if scope in supported),
            _TOOL: tool,
        }

    @transaction.atomic
    def complete_registration(self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]) -> Any:
        told = self._told
        client_id = msgspec.convert(openid_registration["client_id"], claims.Id)
        deployment = openid_registration[_TOOL].get("deployment_id") or openid_registration.get("deployment_id")
        platform = Platform.objects.filter(issuer=told.issuer, client_id=client_id).first()
        platform = platform or Platform(name=urlsplit(told.issuer).netloc, issuer=told.issuer, client_id=client_id)
        platform.login_url, platform.token_url = told.authorization_endpoint, told.token_endpoint
        platform.keys_url = told.jwks_uri
        platform.audience = told.authorization_server or ""
        if deployment and str(deployment) not in platform.deployments:
            platform.deployments.append(msgspec.convert(str(deployment), claims.Id))
        platform.other_origins = sorted({*platform.other_origins, *(set(self._origins) - platform.origins)})
        platform.save()
        log.record(log.entry("lti.log-registered", None, new=platform.issuer))
        return platform


def _origin(url: str) -> str:
    if origin := addresses.origin(url):
        return origin
    raise Denied(400, "lti.not-https", url=tidy(url))
