"""An LMS on loopback. lti1p3platform makes and checks every message and token; this adds its storage and its pages.

That library has no dynamic registration, so those two addresses are written here. The LMS is at `localhost` and the
site at `127.0.0.1`, which a browser takes for two sites.
"""

import contextlib
import html
import json
import ssl
import threading
import time
import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from lti1p3platform.constants import LTI_1P3_ACCESS_TOKEN_SCOPES
from lti1p3platform.exceptions import LineItemNotFoundException
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService
from ports import reserved_port
from pylti1p3.dynamic_registration import generate_key_pair

ROLES = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = f"{ROLES}membership#Learner", f"{ROLES}membership#Instructor"
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
PAGE_SIZE = 2


@cache
def key_pair(name):
    """The private half loaded, since loading it for each message takes most of a test's time."""
    private, public = generate_key_pair(2048)
    return load_pem_private_key(private.encode(), None), public


@dataclass
class User:
    name: str
    roles: list
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:8])
    number: str = ""
    status: str = "Active"


@dataclass
class Activity:
    custom: dict
    column: str | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:8])


@dataclass
class Click:
    """Someone opens an activity, or without one the picker."""

    user: User
    activity: Activity | None
    course: str = "course-1"
    locale: str = "nl"


class _Registration(Registration):
    def get_kid(self):
        return self.get_jwks()[0]["kid"]


class _Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, lms):
        private, public = key_pair(lms.key)
        made = _Registration().set_iss(lms.url).set_client_id(lms.client_id).set_deployment_id(lms.deployment)
        made.set_platform_private_key(private).set_platform_public_key(public)
        made.set_launch_url(lms.tool["launch"]).set_deeplink_launch_url(lms.tool["pick"])
        self._registration = made.set_oidc_login_url(lms.tool["login"]).set_tool_key_set_url(lms.tool["keys"])

    def get_registration_by_params(self, **_):
        return self._registration


class _Request(Request):
    def build_metadata(self, request):
        return request


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **_):
        return launch_data


class _Grades(AssignmentsGradesService):
    lms = None
    find_lineitem = update_lineitem = delete_lineitem = get_results = None

    def find_lineitems(self, page=1, **_):
        return _page(list(self.lms.columns.values()), page)

    def create_lineitem(self, creation_data):
        return self.lms.columns[self.lms.add_column(creation_data)]

    def update_score(self, line_item_id, score):
        if line_item_id not in self.lms.columns:
            raise LineItemNotFoundException
        earlier = self.lms.scores[line_item_id, score["userId"]]
        if earlier and datetime.fromisoformat(earlier[-1]["timestamp"]) >= datetime.fromisoformat(score["timestamp"]):
            return UpdateScoreStatus.OLD_TIMESTAMP
        earlier.append(score)
        return UpdateScoreStatus.SUCCESS


class _Roster(NamesRoleProvisioningService):
    lms = None

    def get_context_by_id(self):
        return Context("course-1", "P1", "Programmeren")

    def get_member_data_page(self, page=1, **_):
        members = [
            {"user_id": u.id, "name": u.name, "roles": u.roles, "status": u.status, "lis_person_sourcedid": u.number}
            for u in self.lms.users
        ]
        return _page(members, page)


def _page(items, number):
    return {
        "content": items[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
        "has_next": number * PAGE_SIZE < len(items),
    }


class Lms:
    def __init__(self, site_url=None, certificates=None):
        """With `certificates`, a folder with `fullchain.pem` and `privkey.pem`, it speaks https."""
        self._certificates = certificates
        self.client_id, self.deployment, self.key = uuid.uuid4().hex[:8], "deployment-1", "first"
        launch = f"{site_url}/lti/launch"
        self.tool = {"launch": launch, "pick": launch, "login": f"{site_url}/lti/login", "keys": f"{site_url}/lti/jwks"}
        self.users, self.activities, self.columns, self.clicks = [], [], {}, {}
        self.scores = defaultdict(list)
        self.requests = []
        """The time and the path of each."""
        self.intercept = lambda path, request: None
        """May return (status, headers, body) to answer instead."""
        self.told = {}
        """Changes to its OpenID configuration."""
        self.family = "test"
        self.roster_path = "/members"
        self.port = reserved_port()
        self._server = None
        self.start()
        # Under a path, as a Moodle often is.
        self.path = f"/{self.client_id}"
        self.url = f"{'https' if certificates else 'http'}://localhost:{self.port}{self.path}"

    def start(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        if folder := self._certificates:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(folder / "fullchain.pem", folder / "privkey.pem")
            # Each handshake in its own thread, since a browser opens connections that it never uses.
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
            self._server.handle_error = lambda *_: None
        self._server.lms = self
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        server, self._server = self._server, None
        if server:
            server.shutdown()
            server.server_close()

    def user(self, name="Noor Peeters", role=LEARNER, **more):
        self.users.append(User(name, [role], **more))
        return self.users[-1]

    def add_column(self, item):
        key = uuid.uuid4().hex[:8]
        self.columns[key] = {**item, "id": f"{self.url}/columns/{key}?type=7"}
        return key

    def activity(self, assignment, maximum=25):
        made = Activity({"assignment": assignment})
        made.column = self.add_column({"scoreMaximum": maximum, "resourceLinkId": made.id}) if maximum else None
        self.activities.append(made)
        return made

    def marks(self, activity, user):
        return [score.get("scoreGiven") for score in self.scores[activity.column, user.id]]

    def login_url(self, click):
        hint = uuid.uuid4().hex
        self.clicks[hint] = click
        login = _Login(None, _Configuration(lms=self))
        login.set_lti_message_hint(hint)
        return (login if click.activity else login.set_deeplinking_launch_url()).initiate_login(click.user.id)

    def page_url(self, click):
        """A page of the LMS that has the tool in a frame."""
        return f"{self.url}/page?{urlencode({'frame': self.login_url(click)})}"

    def launch_form(self, query):
        """The answer to an authentication request: `id_token`, `state` and `launch_url`."""
        click = self.clicks.pop(query["lti_message_hint"])
        assert (query["login_hint"], query["redirect_uri"]) == (click.user.id, self.tool["launch"])
        launch = _Launch(_Request({"get_data": query}), _Configuration(lms=self))
        launch.set_user_data(click.user.id, click.user.roles, click.user.name, "same@example.invalid")
        launch.set_launch_context_claim(click.course, context_title=f"Cursus <{click.course}>")
        launch.set_extra_claims({f"{CLAIM}launch_presentation": {"locale": click.locale}})
        launch.set_nrps(f"{self.url}{self.roster_path}?limit={PAGE_SIZE}")
        column = click.activity and self.columns.get(click.activity.column)
        launch.set_ags(f"{self.url}/columns", column and column["id"])
        if click.activity:
            launch.set_resource_link_claim(click.activity.id)
            launch.set_custom_parameters_claim(click.activity.custom)
        else:
            launch.set_dl(f"{self.url}/picked", extra_data={"opaque": 1})
        return launch.lti_launch()

    def answer(self, request):
        path, query, form = request["path"], request["get_data"], request["form_data"]
        match path.split("/")[1:]:
            case ["page"]:
                return _html(
                    f'<iframe title="tool" width="900" height="600" src="{html.escape(query["frame"])}"></iframe>'
                )
            case ["auth"]:
                fields = self.launch_form(query)
                action = fields.pop("launch_url")
                inputs = "".join(
                    f'<input type="hidden" name="{name}" value="{value}">' for name, value in fields.items()
                )
                return _html(
                    f'<form method="post" action="{action}">{inputs}</form><script>document.forms[0].submit()</script>'
                )
            case ["keys"]:
                return _json(_Configuration(lms=self).get_jwks())
            case ["token"]:
                return _json(_Configuration(lms=self).get_access_token(form))
            case ["picked"]:
                return self._picked(form)
            case ["configuration"]:
                return _json(self._openid_configuration() | self.told)
            case ["register"]:
                return self._register(request)
            case [*_, "members"]:
                service = _Roster(_Request(request), _Configuration(lms=self), f"{self.url}/members")
                return self._serve(service, service.handle_get_members)
            case ["columns", *rest]:
                service = _Grades(_Request(request), _Configuration(lms=self), f"{self.url}/columns")
                if rest:
                    assert (rest[1:], query) == (["scores"], {"type": "7"})
                    return self._serve(service, service.handle_update_score, line_item_id=rest[0])
                creates = request["method"] == "POST"
                return self._serve(service, service.handle_create_lineitem if creates else service.handle_get_lineitems)
        return 404, {}, b""

    def _serve(self, service, handler, **arguments):
        service.lms = self
        response = service.handle_resp(handler, **arguments)
        result = response.result or {}
        following = result.pop("next", None)
        body = b"" if response.result is None else json.dumps(result.get("content", result)).encode()
        return response.code, {"Link": generate_next_link(following)} if following else {}, body

    def _picked(self, form):
        items = _Configuration(lms=self).validate_deeplinking_resp(form)
        for item in items:
            made = Activity(item["custom"])
            made.column = self.add_column(item["lineItem"] | {"resourceLinkId": made.id})
            self.activities.append(made)
        return _html(f"<h1>Added {len(items)}</h1>")

    def _openid_configuration(self):
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/auth",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "registration_endpoint": f"{self.url}/register",
            "scopes_supported": LTI_1P3_ACCESS_TOKEN_SCOPES,
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": self.family},
        }

    def registration_url(self, invitation):
        query = {"openid_configuration": f"{self.url}/configuration", "registration_token": "let-in"}
        return invitation + ("&" if "?" in invitation else "?") + urlencode(query)

    def _register(self, request):
        if request["headers"]["Authorization"] != "Bearer let-in":
            return 401, {}, b""
        asked = self.registered = request["json"]
        self.tool = {
            "launch": asked["redirect_uris"][0],
            "pick": asked[TOOL]["messages"][0]["target_link_uri"],
            "login": asked["initiate_login_uri"],
            "keys": asked["jwks_uri"],
        }
        return _json(asked | {"client_id": self.client_id, TOOL: asked[TOOL] | {"deployment_id": self.deployment}})


def _html(body):
    listen = "<script>addEventListener('message', (event) => document.title = event.data.subject)</script>"
    return 200, {"Content-Type": "text/html"}, f"<!DOCTYPE html><title>LMS</title>{listen}{body}".encode()


def _json(value):
    return 200, {"Content-Type": "application/json"}, json.dumps(value).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        lms, url = self.server.lms, urlsplit(self.path)
        path = url.path.removeprefix(lms.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = "json" in self.headers.get("Content-Type", "")
        request = {
            "method": self.command,
            "path": path,
            "headers": self.headers,
            "get_data": {name: int(value) if name == "page" else value for name, value in parse_qsl(url.query)},
            "form_data": {} if is_json else dict(parse_qsl(body)),
            "json": json.loads(body) if is_json else None,
        }
        lms.requests.append((time.monotonic(), path))
        status, headers, content = lms.intercept(path, request) or lms.answer(request)
        self.send_response(status)
        whole = isinstance(content, bytes)
        for name, value in ({"Content-Length": len(content), **headers} if whole else headers).items():
            self.send_header(name, value)
        with contextlib.suppress(ConnectionError):
            self.end_headers()
            for piece in [content] if whole else content:
                self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass
