"""A small arena whose rules are gameplay tags. Run it with ``python -m sample_game``."""
