"""One module per job, and the set-up of runners."""
