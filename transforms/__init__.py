"""Beam transforms, for the product's pipelines and for yours."""

from treegraft.models.crawl.pages import Page
from treegraft.transforms.converting import ConvertUnits
from treegraft.transforms.folder import OutputFolder
from treegraft.transforms.judges import Judge
from treegraft.transforms.judging import AnnotatePages, ScorePages
from treegraft.transforms.reading import ReadPages
from treegraft.transforms.writing import WriteResults

__all__ = [
    "AnnotatePages",
    "ConvertUnits",
    "Judge",
    "OutputFolder",
    "Page",
    "ReadPages",
    "ScorePages",
    "WriteResults",
]
