"""Genetic programming on syntax trees: the backbone that needs no model."""

from hardcase.llm.mutator.backbone import Mutator

__all__ = ["Mutator"]
