"""A plan's figures and checks, as `show`, `build` and the Python interface give them."""
