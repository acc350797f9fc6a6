"""An evaluation as three Parquet tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pyarrow as pa
import pyarrow.parquet as pq

from treegraft.models.crawled import label
from treegraft.models.evaluation.folds import DEFAULT, Trial, totals
from treegraft.models.evaluation.marks import Hits, Marks

_TEXT, _COUNT, _SHARE = pa.string(), pa.int64(), pa.float64()
_HITS = dict.fromkeys(("right", "found", "gold"), _COUNT) | dict.fromkeys(
    ("precision", "recall", "f1"), _SHARE
)
_MARKS = dict.fromkeys(("ter", "ner", "wholly_right"), _SHARE) | _HITS
_RESULT = {"status": _TEXT, "reason": _TEXT, "confidence": _SHARE, "suitability": _SHARE}

COLUMNS = {
    "methods.parquet": {"method": _TEXT, "pages": _COUNT, **_MARKS},
    "elements.parquet": {"method": _TEXT, "element": _TEXT, **_HITS},
    "pages.parquet": {"source": _TEXT, "fold": _COUNT, **_RESULT, **_MARKS},
}


def tables_of(trials: Sequence[Trial]) -> dict[str, bytes]:
    """The files by name."""
    by_method = totals(trials).items()
    methods = [{"method": method, "pages": len(trials)} | _marks(marks) for method, marks in by_method]
    elements = [
        {"method": method, "element": name} | _hits(hits)
        for method, marks in by_method
        for name, hits in marks.elements.items()
    ]
    pages = [
        {"source": label(trial.path), "fold": trial.fold}
        | {name: getattr(trial.view.result, name) for name in _RESULT}
        | _marks(trial.marks[DEFAULT])
        for trial in trials
    ]
    return {
        name: _parquet(name, rows) for name, rows in zip(COLUMNS, (methods, elements, pages), strict=True)
    }


def _marks(marks: Marks) -> dict[str, object]:
    return {"ter": marks.ter, "ner": marks.ner, "wholly_right": marks.wholly_right} | _hits(marks.fields)


def _hits(hits: Hits) -> dict[str, object]:
    return asdict(hits) | {"precision": hits.precision, "recall": hits.recall, "f1": hits.f1}


def _parquet(name: str, rows: Sequence[Mapping[str, object]]) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(COLUMNS[name])), sink)
    return bytes(sink.getvalue())
