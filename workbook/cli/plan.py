"""Commands that go from an inventory to a workbook."""

import click

COMMANDS: list[click.Command] = []
