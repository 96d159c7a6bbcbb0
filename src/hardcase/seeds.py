"""Digests and random streams that depend on nothing but their arguments."""

import hashlib
import json

import numpy as np


def digest(*parts: object) -> str:
    """64 bits, in hex, of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def seed_at(*address: object) -> int:
    """A seed below 2**31, which every provider and NumPy's legacy generator accept."""
    return int(digest(*address), 16) >> 33


def stream_at(*address: object) -> np.random.Generator:
    return np.random.default_rng(int(digest(*address), 16))
