"""The breeder's other questions: purity, duplicates, measurements and mistakes in the data."""
