"""Advice is what a model says in words, for a later prompt to quote."""

MAX_ADVICE = 600
"""In characters: about twice the 50 words that most advice is asked to have."""


def clipped(words: str, longest: int = MAX_ADVICE) -> str:
    """On one line, so that it stays one item of a list, and short, so that prompts stay bounded."""
    return " ".join(words.split())[:longest].rstrip()
