#!/usr/bin/env python3
"""The same commands as `dpcomp`, Django's among them."""

from dpcomp.cli.main import main

if __name__ == "__main__":
    main()
