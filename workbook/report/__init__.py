"""Results as text, JSON, Markdown and docx."""

JSON_VERSION = 1
