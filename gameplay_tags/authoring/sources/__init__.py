"""Readers for the files in which teams already keep their tags."""
