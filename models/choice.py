"""Give each page to the one of several models that it suits best."""

from collections.abc import Sequence

from treegraft.models.collector import collector_paused
from treegraft.models.errors import OverLimit, Unreadable
from treegraft.models.model import Examination, Model
from treegraft.models.page import read_page
from treegraft.models.result import Result


@collector_paused()
def annotate_best(
    models: Sequence[Model],
    html: bytes | str,
    *,
    url: str | None = None,
    content_type: str | None = None,
    truncated: bool = False,
    min_suitability: float | None = None,
) -> Result:
    """Parse the page once. A model that fits it comes first, then one that accepts it, then the higher score.

    To fit, a model must convert the page and pass its own threshold as well. Otherwise, with the gate off,
    a page that its own model refuses would go to any other that can force it into a tree.
    """

    def fits(model: Model, examination: Examination) -> bool:
        converts = examination.annotation is not None and examination.annotation.root is not None
        return converts and examination.suitability >= model.gate.threshold

    def merit(candidate: tuple[Model, Examination]) -> tuple[bool, bool, float, str]:
        model, examination = candidate
        accepts = examination.suitability >= model.threshold(min_suitability)
        return fits(model, examination), accepts, examination.suitability, model.fingerprint

    try:
        page = read_page(html, url, content_type, truncated=truncated)
    except (OverLimit, Unreadable) as error:
        return models[0].refusal(error)
    best, refusal = None, None
    for model in models:
        try:
            if not model.is_foreign(page, min_suitability):
                candidate = model, model.examine(page, min_suitability)
                best = max(best or candidate, candidate, key=merit)
        except OverLimit as error:
            refusal = refusal or model.refusal(error)
    if best and (not refusal or fits(*best)):
        return best[0].conclude(best[1], min_suitability)
    return refusal or models[0].dismissal(page)
