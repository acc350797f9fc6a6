"""Write a document, from the decoder's best annotation of its nodes.

`growing` makes a `tree` of it, and `completing` adds what the schema requires. `attributes` chooses among
the `offers` in each node's `neighbourhood`, and `tables` counts columns. `printing` gives the XML's text,
and `omissions` lists what that lacks.
"""
