"""Find where each value of an example's XML stands on its page."""
