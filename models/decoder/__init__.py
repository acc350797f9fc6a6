"""Joint CKY: choose the values, their terminals and the tree over them in one search."""
