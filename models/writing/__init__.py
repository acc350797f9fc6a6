"""From the decoder's best annotation to XML: `tree`, then `completion`, then `document`, under a `plan`."""
