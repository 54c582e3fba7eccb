"""A report as plain blocks, and those as text, Markdown or JSON."""

JSON_VERSION = 1
