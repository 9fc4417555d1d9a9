"""The rules of challenges, as data files, and the reader of such a file."""
