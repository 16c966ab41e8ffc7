"""`python -m mtplug`."""

from mtplug.cli import main

main()
