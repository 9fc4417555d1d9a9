#!/usr/bin/env python3
"""Checks and times medvox on this machine's GPU. `--help` lists the commands."""

import sys

from gpukit.cli import main

sys.exit(main())
