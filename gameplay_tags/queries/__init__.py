"""Queries: their values, text form, compiled tests and explanations."""
