"""Make numba compile a kernel in a third of the time, and keep the code. This leans on its private API.

A kernel goes through `target`, `passes`, `inference`, `lowering` and `linking`, and ends in the `cache`.
"""
