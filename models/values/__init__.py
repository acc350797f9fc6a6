"""Typed values: how a page writes numbers, dates, booleans and links, and how XML does."""
