"""Requirements, bids, acceptance tests and evidence."""
