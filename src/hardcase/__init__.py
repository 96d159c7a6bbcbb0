"""Hardcase: an experiment runner for automatic heuristic design."""
