"""The engine under every method: journal, budget, ranking, racing and archive."""
