"""The model worked out for an inventory, and what each figure rests on. It knows no sheet."""
