"""What any program needs: text, tables, units, dates, YAML, formulas, xlsx files and report blocks."""
