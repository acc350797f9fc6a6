"""Make one document of a collection's pages.

`parts` converts each page, `order` nests them, `linking` joins their links, and `book` writes them.
"""
