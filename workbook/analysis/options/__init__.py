"""The plan beside each of its options."""
