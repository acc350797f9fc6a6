"""What became of one page."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Status = Literal["annotated", "scored", "unsuitable", "no_parse", "over_limit", "unreadable", "skipped"]


class Field(NamedTuple):
    """One value of the XML, such as `/shop/item/@url`. `record` counts from 0, and is None outside any."""

    record: int | None
    path: str
    text: str
    confidence: float


@dataclass(frozen=True)
class Result:
    """A page's status, its XML if it was annotated, and its metrics. None means "not measured".

    `xml` has no declaration and is meant to be stored as UTF-8. `model` is the model's fingerprint.
    """

    status: Status
    reason: str = ""
    xml: str | None = None
    fields: tuple[Field, ...] = ()
    model: str | None = None
    leaves: int | None = None
    records: int | None = None
    records_left_out: int | None = None
    chars_kept: int | None = None
    chars_skipped: int | None = None
    confidence: float | None = None
    suitable: bool | None = None
    suitability: float | None = None
    density: float | None = None
    schema_fit: float | None = None
    grouping: float | None = None
    paper_records: int | None = None
    paper_schema: float | None = None
    paper_grouping: float | None = None
    paper_suitability: float | None = None
