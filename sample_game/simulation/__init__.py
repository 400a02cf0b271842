"""The game itself: bodies on the scene graph, with nothing drawn."""
