"""Personal links, tokens and sessions."""

import hashlib
import secrets
from collections.abc import Iterable

from django.conf import settings
from django.http import HttpRequest
from django.middleware.csrf import rotate_token
from django.utils import timezone

from grader.web import sql
from grader.web.models import Credential, Member

LINK, TOKEN = Credential.Kind.LINK, Credential.Kind.TOKEN


def issue(members: Iterable[Member], kind: Credential.Kind) -> list[str]:
    """A new link or token for each. Earlier ones stay valid."""
    # Hexadecimal, because a spreadsheet takes a first `-` for a formula, and a mail program drops a last one.
    made = [(member, f"{kind.value[0]}{secrets.token_hex(20)}") for member in members]
    Credential.objects.bulk_create(
        Credential(member=member, kind=kind, digest=digest_of(text)) for member, text in made
    )
    return [f"{settings.SITE_URL}/enter/{text}" if kind == LINK else text for _, text in made]


def withdraw(members: Iterable[Member], *kinds: Credential.Kind) -> int:
    """All of these kinds, by default both. Sessions that began with one of the links end too."""
    valid = Credential.objects.filter(member__in=members, kind__in=kinds or (LINK, TOKEN), withdrawn=None)
    return valid.update(withdrawn=timezone.now())


def find(secret: str, kind: Credential.Kind) -> Credential | None:
    valid = Credential.objects.filter(withdrawn=None, member__active=True).select_related("member")
    return valid.filter(kind=kind, digest=digest_of(secret)).first()


def sign_in(request: HttpRequest, member: Member, link: Credential | None = None) -> None:
    request.session.flush()
    request.session.clear_expired()
    rotate_token(request)
    request.session["member"] = member.id
    if link:
        request.session["link"] = link.id
        Credential.objects.filter(id=link.id).update(used=timezone.now())


def signed_in(request: HttpRequest) -> Member | None:
    if "link" in request.session:
        return _owner("id = %s", request.session["link"])
    if "member" in request.session:
        return sql.one(Member, "active AND id = %s", request.session["member"])
    return None


def bearer(request: HttpRequest) -> Member | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    return _owner("kind = %s AND digest = %s", TOKEN.value, digest_of(secret.strip()))


def _owner(condition: str, *values: object) -> Member | None:
    owner = f"SELECT member_id FROM web_credential WHERE withdrawn IS NULL AND {condition}"
    return sql.one(Member, f"active AND id = ({owner})", *values)


def digest_of(secret: str) -> str:
    # The secrets are random and long, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
