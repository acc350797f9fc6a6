"""What HTML says of its tags and attributes, as bit flags that kernels look up by hash."""

import numpy as np

from treegraft.models.hashing import name_hash
from treegraft.models.kernel import tight

VOID, BLOCK, PREFORMATTED, FORMATTING, ENDS_ITSELF, TABLE_PART, RAW, PRESENTATIONAL, STRESS = (
    1 << bit for bit in range(9)
)
HEADING_SHIFT = 9

_NAMES = {
    VOID: "area base basefont bgsound br col embed frame hr img input keygen link meta param source "
    "track wbr",
    BLOCK: "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li listing main menu "
    "nav ol optgroup option p pre section select summary table tbody td textarea tfoot th thead title tr ul",
    PREFORMATTED: "listing pre textarea",
    FORMATTING: "b big code em font i nobr s small strike strong tt u",
    ENDS_ITSELF: "a body dd dt head html li option p",
    TABLE_PART: "tbody td tfoot th thead tr",
    RAW: "iframe noembed noframes script style textarea title xmp",
    PRESENTATIONAL: "align bgcolor color colspan face hidden rel role size style type valign width",
    STRESS: "a abbr b cite code em font i kbd mark span strong sub tt u var",
    **{rank << HEADING_SHIFT: f"h{rank}" for rank in range(1, 7)},
}
_FLAGS: dict[int, int] = {}
for _flag, _names in _NAMES.items():
    for _key in map(name_hash, _names.split()):
        _FLAGS[_key] = _FLAGS.get(_key, 0) | _flag
_KEYS = np.array(sorted(_FLAGS), np.int64)
_VALUES = np.array([_FLAGS[key] for key in sorted(_FLAGS)], np.int64)

BASE, BR, DT, SPAN, SVG, TABLE, TD, TH, TITLE = map(
    name_hash, ("base", "br", "dt", "span", "svg", "table", "td", "th", "title")
)
STRUCK = tuple(map(name_hash, ("del", "s", "strike")))
CLASS, HREF, ID, ITEMPROP = map(name_hash, ("class", "href", "id", "itemprop"))


@tight
def flags_of(name: int) -> int:
    low, high = 0, len(_KEYS) - 1
    while low < high:
        middle = (low + high) >> 1
        if _KEYS[middle] < name:
            low = middle + 1
        else:
            high = middle
    return int(_VALUES[low]) if _KEYS[low] == name else 0
