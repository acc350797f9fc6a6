"""Decide whether a page suits a model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Gate:
    threshold: float = 0.0
