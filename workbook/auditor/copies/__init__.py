"""The files that are made from an audited workbook: annotated, rebuilt and merged."""
