"""Where each cell of the earlier workbook is now: by key in our own workbooks, and by content in any other."""
