"""Whether a page suits an ontology or a model, after Embley, Fuhr, Klas and Rölleke (1999)."""
