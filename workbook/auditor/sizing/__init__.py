"""What the audit of a sizing workbook adds: its manifest, its inputs, and what a reader sees."""
