"""Requirements, the appendix, bids, the test kit and acceptance."""
