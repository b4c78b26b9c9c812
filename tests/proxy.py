"""A site on loopback as docs/site-service.md sets it up: its `ExecStart` line, behind its nginx configuration."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
from harness import GRADER, ROOT
from ports import reserved_port
from sites import until

PAGE = (ROOT / "docs/site-service.md").read_text("utf-8")
NGINX = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
needs_nginx = pytest.mark.skipif(not NGINX or not shutil.which("openssl"), reason="no nginx or openssl")


def start_behind_nginx(site, folder, program=GRADER):
    """At `https://127.0.0.1`. `folder` gets the logs, and a certificate that the site trusts, also for `localhost`."""
    inner, outer, plain = (reserved_port() for _ in range(3))
    site.url = f"https://127.0.0.1:{outer}"
    here = {
        ":8000": f":{inner}",
        "https://prog1.example.org": site.url,
        "prog1.example.org": "127.0.0.1",
        "listen 443": f"listen 127.0.0.1:{outer}",
        "listen 80": f"listen 127.0.0.1:{plain}",
        "--port 8000": f"--port {inner}",
        "/etc/ssl/grader": folder,
        "/var/log/nginx": folder,
        "/srv/grader/data": site.data,
    }

    def documented(pattern):
        text = re.search(pattern, PAGE, re.M | re.S)[1]
        return re.sub("|".join(map(re.escape, here)), lambda found: str(here[found[0]]), text)

    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    subprocess.run([*certificate.split(), *names], cwd=folder, check=True, capture_output=True)
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    servers = documented(r"```nginx\n(.*?)```")
    around = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders}\n{servers}}}"
    (folder / "nginx.conf").write_text(around)
    site.processes.append(subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "errors.log"]))

    start, trust = (
        shlex.split(documented(r"^ExecStart=\S+ ([^\n]*)")),
        {"REQUESTS_CA_BUNDLE": f"{folder}/fullchain.pem"},
    )
    site.spawn(*start, "-j", 1, ready="The site is at", program=program, env=trust)
    until((folder / "pid").exists)
    return site
