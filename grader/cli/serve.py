"""`grader serve`: the site, with its workers."""

import contextlib
import os
import tempfile
from pathlib import Path

import click

from grader.cli import exits, site_options
from grader.model.errors import Refusal


@click.command("serve")
@site_options.course
@site_options.data
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--url", metavar="PUBLIC_URL", help="Where people reach the site, such as https://prog1.example.org.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(0, 256),
    metavar="N",
    help="Workers; one more is kept free for verdicts. 0 leaves grading to `grader worker`. Default: one per core.",
)
@click.option("--demo", is_flag=True, help="Serve a sample course with an invented class, and print links to enter.")
def command(
    course: Path, data: Path | None, host: str, port: int, url: str | None, jobs: int | None, demo: bool
) -> None:
    """Run the site where students work, submit and get their feedback.

    The data is in SQLite, or in the PostgreSQL database of DATABASE_URL.
    """
    with exits.explained("en"), contextlib.ExitStack() as stack:
        site_options.check_installed()
        site_options.stop_calmly()
        from grader.batch import cores
        from grader.web import data as data_folder
        from grader.web import server, start
        from grader.web.demo.course import write_course
        from grader.web.supervisor import Supervisor

        if not demo and not course.is_file():
            raise Refusal("serve.no-course", path=str(course))
        public = url and start.public_url(url)
        listening = stack.enter_context(server.listen(host, port))
        private = server.is_loopback(listening) and not public
        if not public and not private:
            # Without --url, it is not known under which host names others will reach this machine.
            os.environ["GRADER_ANY_HOST"] = "1"
        if demo:
            os.environ["GRADER_DEMO"] = "1"
            data = data or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="grader-demo-")))
            course = write_course(data)
        start.open_site(course, data, public or start.public_url(server.own_url(listening)))

        from django.conf import settings

        from grader.web import isolation
        from grader.web.watcher import Watcher

        workers = cores.usable() if jobs is None else jobs
        if workers:
            isolation.sandbox(allow_limited=demo and private).close()
        stack.enter_context(Supervisor(workers, allow_limited=demo and private))
        Watcher(course).start()
        data_folder.write(settings.DATA_FOLDER, data_folder.ADDRESS, settings.SITE_URL)
        lines = [f"The site is at {settings.SITE_URL}. Ctrl-C stops it.", *(_demo_links() if demo else _first_steps())]
        if not private and not settings.SITE_URL.startswith("https:"):
            lines.append("Without https, others on the network can read links and work. See docs/site-service.md.")
        server.serve(listening, ready=lambda: click.echo("\n".join(lines)))


def _demo_links() -> list[str]:
    from grader.web import credentials
    from grader.web.demo import people
    from grader.web.models import Member

    people.populate()
    members = [Member.objects.get(identifier=each) for each in (people.STUDENT, people.TEACHER, people.ASSISTANT)]
    links = credentials.issue(members, credentials.LINK)
    roles = ("a student", "a teacher", "an assistant")
    return [f"  Enter as {role}: {link}" for role, link in zip(roles, links, strict=True)]


def _first_steps() -> list[str]:
    from grader.web.staff import first_teacher

    link = first_teacher.link()
    return [f"The course has no teacher yet. Whoever opens this link becomes one:\n  {link}"] if link else []
