"""Reading, calculating and writing .xlsx files, whoever made them."""
