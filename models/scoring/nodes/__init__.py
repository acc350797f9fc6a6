"""Score a document by its nodes: each is dropped, read through, or becomes an element that covers just it.

`outline` lists the nodes and `layout` cuts and moves them, `dropping` takes out what is not content, and
`labelling` gives the decoder an arc for each label of each node that is left, with the scores in `brackets`.
"""
