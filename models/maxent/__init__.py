"""The maximum-entropy classifier: events, objective, solver and stored weights."""
