"""Ant colony optimisation: the program gives the desirability of each choice, and ants do the search."""
