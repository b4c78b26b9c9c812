"""`grader people`: who can sign in to the site."""

import csv
import io
from pathlib import Path

import click

from grader.cli import exits, files, site_options
from grader.lms.sheet import as_text
from grader.model.errors import Refusal
from grader.report import console


@click.group("people")
def command() -> None:
    """Add people to the site, or withdraw their links. The site need not be running."""


@command.command("add")
@click.argument("roster", metavar="ROSTER.csv")
@site_options.course
@site_options.data
@click.option("--url", metavar="PUBLIC_URL", help="The start of the links. Default: where the site last ran.")
def add(roster: str, course: Path, data: Path | None, url: str | None) -> None:
    """Add the people in a CSV file with the columns id, name and, optionally, role and group.

    Prints CSV with a personal link and a token for each. Keep it: only their hashes are stored. Someone who is already
    there is brought up to date and gets a further link and token; the earlier ones stay valid.
    """
    with exits.explained("en"):
        site_options.check_installed()
        site_options.check_course(course, data)
        from grader.web import start
        from grader.web.roster import read_roster

        rows = read_roster(files.read(roster))
        start.open_site(course, data, url and start.public_url(url))
        from django.db import transaction

        from grader.web import credentials, people

        with transaction.atomic():
            members = people.enrol(rows)
            links, tokens = credentials.issue(members, credentials.LINK), credentials.issue(members, credentials.TOKEN)
        table = io.StringIO()
        writer = csv.writer(table, lineterminator="\n")
        writer.writerow(["id", "name", "role", "link", "token"])
        for member, link, token in zip(members, links, tokens, strict=True):
            writer.writerow([as_text(member.identifier), as_text(member.name), member.role, link, token])
        console.write(console.Document(table.getvalue()))


@command.command("withdraw")
@click.argument("identifiers", metavar="ID...", nargs=-1, required=True)
@site_options.course
@site_options.data
def withdraw(identifiers: tuple[str, ...], course: Path, data: Path | None) -> None:
    """Withdraw all links and tokens of these people, and sign them out. Their work stays."""
    with exits.explained("en"):
        site_options.check_installed()
        site_options.check_course(course, data)
        from grader.web import start

        start.open_site(course, data)
        from grader.web import credentials
        from grader.web.models import Member

        members = list(Member.objects.filter(identifier__in=identifiers))
        if unknown := sorted(set(identifiers) - {member.identifier for member in members}):
            raise Refusal("serve.unknown-people", ids=unknown)
        click.echo(f"Links and tokens withdrawn: {credentials.withdraw(members)}.")
