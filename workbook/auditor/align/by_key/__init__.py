"""Where the blueprint's cells are in a reviewed workbook, and what they are called."""
