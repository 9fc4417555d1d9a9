"""Statistics of labels, cases and datasets."""

# Pickles of release 0cd9485 look for it here.
from .per_label import label_stats as label_stats
