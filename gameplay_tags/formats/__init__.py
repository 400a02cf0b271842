"""Stored formats that the runtime reads: baked bytes, tag JSON and redirect files."""
