"""From a page to its observations, and from those to the hashed features of each classifier."""
