"""How far each assumption moves the requirements."""
