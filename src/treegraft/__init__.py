"""Learn from a few examples to turn HTML pages into schema-valid XML."""
