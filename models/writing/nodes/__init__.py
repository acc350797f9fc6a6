"""From the decoder's best annotation of a document to a tree with white space, attributes and tables."""
