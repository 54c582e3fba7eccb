"""Results as text, JSON, Markdown and docx."""
