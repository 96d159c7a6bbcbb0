"""Instances from the field's files and from the public suites."""
