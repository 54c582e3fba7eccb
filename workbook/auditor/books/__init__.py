"""A workbook made ready to be compared: the shapes of its formulas, its names, and which cells read which."""
