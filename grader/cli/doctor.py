"""`grader doctor`: tries the sandbox's guards and says which hold."""

import sys

import click

from grader.cli import exits, options
from grader.model.base import Language


@click.command("doctor")
@options.language
@options.python
def command(language: Language, python: str | None) -> None:
    """Try the sandbox's guards and say which hold.

    Each guard is tried against a file, socket or process made for the purpose. The exit code is 1 when the system
    offers full isolation and a guard fails all the same.
    """
    with exits.explained(language):
        from grader.report import console
        from grader.report.wording import phrase
        from grader.sandbox.probes import examine

        def say(key: str, **fields: object) -> str:
            return phrase(f"doctor.{key}", language, **fields).plain()

        checkup = examine(python)
        labels = {state: say(state) for state in checkup.states.values()}
        width = max(map(len, labels.values()))
        lines = [say("heading", python=checkup.python), ""]
        lines += [f"  {labels[state]:<{width}}  {say(name)}" for name, state in checkup.states.items()]
        broken = checkup.isolation == "full" and set(labels) != {"holds"}
        lines += ["", say("broken" if broken else checkup.isolation, guards=", ".join(checkup.guards) or "-")]
        if "limits" not in checkup.guards:
            lines.append(say("portable"))
        else:
            lines += [say(f"no-{guard}") for guard in ("landlock", "seccomp", "tmpfs") if guard not in checkup.guards]
        if "user" in checkup.guards:
            lines.append(say("other-user"))
        if "soft" in labels:
            lines.append(say("about-soft"))
        console.write("\n".join(lines) + "\n")
    sys.exit(exits.NOT_OK if broken else exits.OK)
