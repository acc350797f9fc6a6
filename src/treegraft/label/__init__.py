"""Make examples by clicking, in a browser.

In reading order: `items` is an example's XML with its places on the page, and `form` the fields that it may
have. `offers` says what a click can take; `marking` and `merging` edit records, and `retagging` documents.
`lessons` turns them into examples and back. A `sheet` is one page being labelled, and a `session` goes from
page to page of a `folder`. `mirror`, `view`, `desk` and `server` face the browser.
"""
