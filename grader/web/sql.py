"""Plain SQL, the same on SQLite and PostgreSQL, for queries that run at each request or job, or read a whole class.

The ORM takes ten times as long to build such a query as the database takes to answer it. Anything rarer uses the ORM.
"""

from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connections, models

M = TypeVar("M", bound=models.Model)

_LARGEST_ID = 2**63 - 1


def rows(statement: str, *values: object) -> list[tuple[Any, ...]]:
    with connections["default"].cursor() as cursor:
        cursor.execute(statement, _adapted(values))
        return list(cursor.fetchall())


def many(values: Any) -> list[tuple[Any, ...]]:
    """The rows of a `values_list` as the database gives them, which is quicker. Times are UTC, and may be naive."""
    try:
        statement, parameters = values.query.sql_with_params()
    except EmptyResultSet:
        return []
    return rows(statement, *parameters)


def change(statement: str, *values: object) -> int:
    """The number of rows that it changed."""
    with connections["default"].cursor() as cursor:
        cursor.execute(statement, _adapted(values))
        return int(cursor.rowcount)


def one(model: type[M], condition: str, *values: object) -> M | None:
    connection = connections["default"]
    select, columns = _layout(model)
    for row in rows(f"{select} WHERE {condition} LIMIT 1", *values):
        fields = list(row)
        for index, (column, converters) in enumerate(columns):
            for convert in converters:
                fields[index] = convert(fields[index], column, connection)
        return model.from_db("default", [], fields)
    return None


@cache
def _layout(model: Any) -> tuple[str, list[tuple[Any, list[Any]]]]:
    """The start of a query for whole rows, and for each column what makes a field's value of it."""
    connection: Any = connections["default"]
    fields, table = model._meta.concrete_fields, model._meta.db_table
    names = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    columns = [field.get_col(table) for field in fields]
    layout = [(each, connection.ops.get_db_converters(each) + each.get_db_converters(connection)) for each in columns]
    return f"SELECT {names} FROM {table}", layout


def by_id(model: type[M], number: int) -> M | None:
    return one(model, "id = %s", number) if number <= _LARGEST_ID else None


def _adapted(values: tuple[object, ...]) -> list[Any]:
    operations: Any = connections["default"].ops
    return [operations.adapt_datetimefield_value(each) if isinstance(each, datetime) else each for each in values]
