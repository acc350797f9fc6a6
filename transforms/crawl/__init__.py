"""What a crawl is made of, and the books that a run keeps. Nothing here opens a file.

In the order of a run: `units` and `plan` share out the work; `archives`, `wacz`, `feeds` and `mhtml` read
it into `pages`; `outputs`, `tables` and `layout` shape the results; and `manifests`, `tally`, `hosts` and
`summary` account for them.
"""
