"""Reports: the blocks that they are made of, and printing as text, Markdown, HTML or JSON."""

JSON_VERSION = 1
