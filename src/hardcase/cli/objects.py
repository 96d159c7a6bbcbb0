"""Moved."""
from hardcase.api.objects import *  # noqa: F403
