"""From names and settings to objects and results. The commands and the Python functions both end here."""
