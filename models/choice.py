"""Give each page to the one of several models that it suits best."""

from collections.abc import Sequence

from treegraft.models.errors import OverLimit, Unreadable
from treegraft.models.model import Examination, Model
from treegraft.models.page import read_page
from treegraft.models.result import Result


def annotate_best(
    models: Sequence[Model],
    html: bytes | str,
    *,
    url: str | None = None,
    content_type: str | None = None,
    min_suitability: float | None = None,
) -> Result:
    """Parse the page once. A model that accepts and converts it comes first, then the higher suitability."""

    def merit(candidate: tuple[Model, Examination]) -> tuple[bool, bool, float, str]:
        model, examination = candidate
        accepts = examination.suitability >= model.threshold(min_suitability)
        converts = examination.annotation is not None and examination.annotation.root is not None
        return accepts, accepts and converts, examination.suitability, model.fingerprint

    try:
        page = read_page(html, url, content_type)
        likely = [model for model in models if not model.is_foreign(page, min_suitability)]
        if not likely:
            return models[0].dismissal(page)
        model, examination = max(
            ((model, model.examine(page, min_suitability)) for model in likely), key=merit
        )
    except (OverLimit, Unreadable) as error:
        return models[0].refusal(error)
    return model.conclude(examination, min_suitability)
