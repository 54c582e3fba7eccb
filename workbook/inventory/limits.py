"""The limits of an inventory, and the version of its format."""

MAX_BYTES = 20_000_000
MAX_ROWS = {"jobs": 5000, "data": 5000, "overlaps": 50, "recovery": 50}
MOST_INDEPENDENT = 100_000  # instances of one job that save independently
MAX_OPTIONS = 20
MAX_DEPTH = 20
MAX_NODES = 5_000_000  # keys and values, with every alias expanded
LARGEST, SMALLEST = 1e18, 1e-15  # in a field's own unit; products of such numbers stay finite
VERSION = 1
