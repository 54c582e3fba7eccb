"""What changed in a workbook since it was built, and what that did to the figures."""
