"""`python -m condense_select`, which is how `torchrun` and `accelerate launch` start the command line."""

from .cli import main

raise SystemExit(main())
