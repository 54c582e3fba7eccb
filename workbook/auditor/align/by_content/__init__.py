"""Aligns any two workbooks by what their sheets, rows and columns hold."""
