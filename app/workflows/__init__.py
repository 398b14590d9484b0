"""One module for each thing that people do. The page and the terminal both call these."""
