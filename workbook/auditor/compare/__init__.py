"""What serves the comparison of any two workbooks. It knows nothing of our model or layout."""
