"""The keys with which this site signs. Platforms fetch the public halves from /lti/jwks."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse, JsonResponse
from django.utils import timezone
from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.registration import Registration

from grader.web.lti.models import Platform, SigningKey
from grader.web.visit import Visit

OVERLAP = timedelta(days=1)
"""How long a key stays published after a rotation, for messages that are still on their way."""


def current() -> SigningKey:
    return SigningKey.objects.filter(retired=None).order_by("id").first() or _make()


@transaction.atomic
def rotate(*, at_once: bool) -> None:
    """`at_once` is for a key that has leaked."""
    now = timezone.now()
    SigningKey.objects.filter(Q() if at_once else Q(retired__lt=now - OVERLAP)).delete()
    SigningKey.objects.filter(retired=None).update(retired=now, private="")
    _make()


def key_set(request: Visit) -> HttpResponse:
    current()
    published = SigningKey.objects.filter(Q(retired=None) | Q(retired__gte=timezone.now() - OVERLAP))
    return JsonResponse({"keys": [Registration.get_jwk(key.public) for key in published.order_by("-id")]})


def registration(platform: Platform) -> Registration:
    """What pylti1p3 needs to sign a message for this platform."""
    key = current()
    made = Registration().set_issuer(platform.issuer).set_client_id(platform.client_id)
    made.set_auth_token_url(platform.token_url).set_auth_audience(platform.audience)
    made.set_tool_private_key(key.private).set_tool_public_key(key.public)
    return made


def _make() -> SigningKey:
    private, public = generate_key_pair(2048)
    return SigningKey.objects.create(private=private, public=public)
