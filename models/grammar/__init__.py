"""The schema as a probabilistic grammar: one weighted automaton per element, whose steps are binary rules."""
