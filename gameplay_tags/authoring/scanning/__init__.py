"""Finding the uses of tags in code, data files and scenes."""
