"""What suppliers get: the response sheet, and acceptance tests sized from the inventory."""
