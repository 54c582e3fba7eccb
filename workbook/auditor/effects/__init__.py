"""What each finding and each input change does to the figures."""
