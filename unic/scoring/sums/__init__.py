"""From features to scores, by sums that no order of teaching changes."""
