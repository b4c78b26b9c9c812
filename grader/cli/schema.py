"""`grader schema`: the JSON Schemas, for editors and for scripts that read results."""

import json

import click

from grader.report import console


@click.command("schema")
@click.argument("subject", type=click.Choice(["exercise", "course", "result"]))
def command(subject: str) -> None:
    """Print the JSON Schema of exercise.yaml, of course.yaml, or of a result in JSON."""
    from grader.course_files.schema import json_schema as course_schema
    from grader.exercise.schema import json_schema
    from grader.report.json import schema

    schemas = {"exercise": json_schema, "course": course_schema, "result": schema}
    console.write(json.dumps(schemas[subject](), indent=2) + "\n")
