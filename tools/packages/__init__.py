"""Builds the ready-made packages. `make dist` runs it, and so does the release workflow."""
