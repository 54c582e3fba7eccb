"""The workbook: its layout, its charts, its manifest and the file."""
