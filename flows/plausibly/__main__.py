"""`python -m plausibly` is the `plausibly` command."""

from plausibly.cli import main

main()
