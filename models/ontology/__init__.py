"""Ontologies: a user's description of a subject's values, and the recogniser that it makes."""

from treegraft.models.ontology.definition import Attribute
from treegraft.models.ontology.recogniser import Match, Ontology

__all__ = ["Attribute", "Match", "Ontology"]
