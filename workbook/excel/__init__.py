"""The workbook: its layout, its calculation, and the file."""
