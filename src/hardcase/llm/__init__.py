"""Backbones: what answers a request for a program or for advice."""
