"""Files on the disk and on the Hub. Nothing here knows what a leaf is."""
