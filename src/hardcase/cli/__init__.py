"""Hydra in, plain objects out. Nothing else imports Hydra."""
