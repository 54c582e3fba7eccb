"""The sheet that suppliers fill in, and the comparison of those that come back."""
