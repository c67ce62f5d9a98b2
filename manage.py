#!/usr/bin/env python
from detectfakes.cli import main

if __name__ == "__main__":
    main()
