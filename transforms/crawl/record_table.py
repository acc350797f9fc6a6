"""The `records` table: one row for each record, and one typed column for each field."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from treegraft.models.crawled import Page
from treegraft.models.errors import UserError
from treegraft.models.model import Model
from treegraft.models.records.table import Column, Row
from treegraft.models.result import Result

_TYPES = {
    "integer": pa.int64(),
    "decimal": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "datetime": pa.timestamp("us"),
    "time": pa.time64("us"),
}


@dataclass(frozen=True)
class RecordTable:
    """`columns` has the column of each key of a record, and `url` is that of the page's URL."""

    schema: Any
    columns: dict[str, str]
    url: str

    @staticmethod
    def of(models: Sequence[Model]) -> "RecordTable":
        """A field named `url` keeps its name. One named `page_id` cannot, since reruns go by that column."""
        schemas = [pa.schema(list(map(_field, model.table.layout.columns.values()))) for model in models]
        try:
            fields = list(pa.unify_schemas(schemas, promote_options="permissive"))
        except pa.ArrowException as error:
            raise UserError(
                f"--records: the models give one field different types ({error}). "
                "Make their schemas agree, or run each into a folder of its own."
            ) from None
        taken = {each.name.casefold() for each in fields}
        columns = {each.name: each.name for each in fields}
        columns |= {key: _free(key, "record_", taken) for key in columns if key.casefold() == "page_id"}
        url = _free("url", "page_", taken | {"page_id"})
        own = [each.with_name(columns[each.name]) for each in fields]
        return RecordTable(pa.schema([("page_id", pa.string()), (url, pa.string()), *own]), columns, url)

    def rows(self, page: Page, result: Result) -> list[Row]:
        origin = {"page_id": page.page_id, self.url: page.url}
        return [
            origin | {self.columns[key]: value for key, value in row.items()} for row in result.to_dicts()
        ]


def _field(column: Column) -> Any:
    type = pa.struct(map(_field, column.columns)) if column.columns else _TYPES.get(column.kind, pa.string())
    return pa.field(column.key, pa.list_(type) if column.member.is_repeated else type)


def _free(name: str, prefix: str, taken: set[str]) -> str:
    while name.casefold() in taken:
        name = prefix + name
    return name
