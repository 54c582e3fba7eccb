"""How a value came about: its arithmetic as it really went, down to the inputs."""
