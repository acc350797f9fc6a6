"""Beam transforms, for the product's pipelines and for yours."""

from treegraft.models.crawl.pages import Page
from treegraft.transforms.converting import ConvertUnits
from treegraft.transforms.examples import Pair, find_examples, load_task
from treegraft.transforms.features import ExtractFeatures, Features
from treegraft.transforms.folder import OutputFolder
from treegraft.transforms.judges import Judge
from treegraft.transforms.judging import AnnotatePages, ScorePages
from treegraft.transforms.reading import ReadPages
from treegraft.transforms.training import TrainModel
from treegraft.transforms.workspace import Workspace
from treegraft.transforms.writing import WriteResults

__all__ = [
    "AnnotatePages",
    "ConvertUnits",
    "ExtractFeatures",
    "Features",
    "Judge",
    "OutputFolder",
    "Page",
    "Pair",
    "ReadPages",
    "ScorePages",
    "TrainModel",
    "Workspace",
    "WriteResults",
    "find_examples",
    "load_task",
]
