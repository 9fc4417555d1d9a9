"""The way into the C library: its declarations, calls, and arrays on loan."""
