"""From a page to its scored arcs: all that the decoder is told."""
