"""Everything that is drawn. It reads the scene and its tags, and changes neither."""
