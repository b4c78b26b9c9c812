"""`grader schema`: the JSON Schemas, for editors and for scripts that read results."""

import json

import click

from grader.report import console


@click.command("schema")
@click.argument("subject", type=click.Choice(["exercise", "result"]))
def command(subject: str) -> None:
    """Print the JSON Schema of exercise.yaml, or of a result in JSON."""
    from grader.exercise.schema import json_schema
    from grader.report.json import schema

    console.write(json.dumps(json_schema() if subject == "exercise" else schema(), indent=2) + "\n")
