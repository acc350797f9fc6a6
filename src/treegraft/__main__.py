"""`python -m treegraft` is the `treegraft` command."""

from treegraft.cli import main

raise SystemExit(main())
