"""The ways in which a reviewed workbook's formulas, names and texts can differ from its blueprint."""
