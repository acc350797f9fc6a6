"""Beam transforms, for the product's pipelines and for yours."""
