"""Takes the final program, or the final words, from a reply."""
