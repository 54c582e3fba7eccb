"""Questions about a plan: its figures, why they are so, what moves them and what changed."""
