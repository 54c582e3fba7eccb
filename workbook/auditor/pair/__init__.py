"""The audit of any workbook against its earlier copy. It knows nothing of our model or layout."""
