"""A trained model, and the way of one page through it."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

from treegraft.models.annotator import Annotation, Annotator, Scored
from treegraft.models.errors import OverLimit, Unreadable
from treegraft.models.gate import Gate
from treegraft.models.outcome import annotated, measured
from treegraft.models.page import Page, read_page
from treegraft.models.result import Result
from treegraft.models.storage import pack, unpack
from treegraft.models.suitability.measures import Measures


@dataclass(frozen=True)
class Examination:
    """All that a model made of a page. There is no `annotation` if it was turned away before the decoder."""

    scored: Scored
    measures: Measures
    suitability: float
    annotation: Annotation | None


@dataclass(frozen=True, eq=False)
class Model:
    """Threads may share one. No page makes a method raise: its result says what was wrong with it."""

    annotator: Annotator
    gate: Gate

    @staticmethod
    def from_bytes(data: bytes, name: str) -> "Model":
        """The model in a file, which errors call `name`."""
        model = Model(*unpack(data, name))
        model.__dict__["_file"] = data
        return model

    def to_bytes(self) -> bytes:
        return self._file

    def __reduce__(self) -> tuple[object, tuple[bytes, str]]:
        return Model.from_bytes, (self.to_bytes(), "the model")

    @cached_property
    def _file(self) -> bytes:
        return pack(self.annotator, self.gate)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self._file).hexdigest()[:16]

    def annotate(
        self,
        html: bytes | str,
        *,
        url: str | None = None,
        content_type: str | None = None,
        min_suitability: float | None = None,
    ) -> Result:
        """Convert a page. `min_suitability` replaces the learned threshold, and 0 turns the gate off."""
        try:
            examination = self.examine(read_page(html, url, content_type), min_suitability)
        except (OverLimit, Unreadable) as error:
            return self.refusal(error)
        return self.conclude(examination, min_suitability)

    def score(self, html: bytes | str, *, url: str | None = None, content_type: str | None = None) -> Result:
        """Say how well a page suits the model, without its XML."""
        try:
            examination = self.examine(read_page(html, url, content_type))
        except (OverLimit, Unreadable) as error:
            return self.refusal(error)
        records = examination.annotation.n_records if examination.annotation else 0
        return replace(self._measured(examination, self.gate.threshold), records=records)

    def examine(self, page: Page, min_suitability: float | None = None) -> Examination:
        """Raises `OverLimit`."""
        scored = self.annotator.score(self.annotator.observe(page))
        return Examination(scored, Measures(0.0), 1.0, self.annotator.annotate(scored))

    def conclude(self, examination: Examination, min_suitability: float | None = None) -> Result:
        threshold = self.gate.threshold if min_suitability is None else min_suitability
        result, annotation = self._measured(examination, threshold), examination.annotation
        if annotation is None or not result.suitable:
            return replace(result, status="unsuitable", reason="")
        if annotation.root is None:
            return replace(
                result, status="no_parse", reason="; ".join([annotation.reason, *examination.scored.doubts])
            )
        return annotated(result, annotation, examination.scored)

    def refusal(self, error: OverLimit | Unreadable) -> Result:
        return Result(
            "over_limit" if isinstance(error, OverLimit) else "unreadable", str(error), model=self.fingerprint
        )

    def _measured(self, examination: Examination, threshold: float) -> Result:
        page = examination.scored.observed.page
        return measured(self.fingerprint, page, examination.measures, examination.suitability, threshold)
