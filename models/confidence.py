"""How likely each value is to be right, from inside-outside over the chart."""

import numpy as np

from treegraft.models.annotator import Annotation
from treegraft.models.kernel import Array

TEMPERATURE = 1.0


def confidences(annotation: Annotation) -> Array:
    """One for each written value. A value that was filled in, not read, has 1."""
    if annotation.parse is None:
        return np.zeros(0)
    shares = np.append(np.minimum(annotation.parse.posteriors(TEMPERATURE)[1], 1.0), 1.0)
    return shares[[each.value.arc for each in annotation.written]]
