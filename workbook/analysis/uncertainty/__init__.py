"""How far the requirements and costs may move, given the ranges of the inputs."""
