"""Everything that needs no Beam: plain functions over values and arrays."""
