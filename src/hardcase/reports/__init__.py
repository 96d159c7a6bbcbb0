"""Replays of frozen programs, and the statistics, tables and displays made from them."""
