"""Documents as plain records, and back: JSON examples, a schema inferred from examples, and typed rows."""
