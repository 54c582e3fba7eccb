"""An inventory's figures and checks, with what each rests on."""
