"""Numbers, users' text and report blocks, as a terminal or Markdown shows them."""
