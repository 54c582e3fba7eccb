"""Markdown and Word documents, for the appendix and the award."""
