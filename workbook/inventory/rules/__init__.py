"""Every rule on an inventory's typed values. Readers add the place in the file, and the audit adds the cell."""

from ...model.fields import FIELDS
from ..records import Address, Inventory
from .jobs import checkpoint_rules, idle_rule, read_rules
from .one_value import value_rule
from .rows import order_rules, other_rules, provenance_rules
from .tables import growth_rule, list_rules, table_rules, too_many
from .violation import Violation

__all__ = ["Violation", "check_inventory", "too_many"]


def check_inventory(inventory: Inventory) -> list[Violation]:
    found = list(table_rules(inventory))
    for section, name, row in inventory.rows():
        breaches = [breach for key, stated in row.items() if (breach := value_rule(FIELDS[section][key], stated.value))]
        # A value that is wrong by itself is not compared with its neighbours.
        wrong = {breach.name for breach in breaches}
        numbers = {key: value for key, (value, _) in row.items() if isinstance(value, float) and key not in wrong}
        breaches += order_rules(numbers)
        if section == "jobs":
            breaches += [*read_rules(row, numbers), *checkpoint_rules(row, numbers), *idle_rule(row)]
        else:
            breaches += other_rules(section, row)
        breaches += provenance_rules(row)
        found += [Violation(Address(section, name, b.name), b.message, b.mend, b.severity, b.code) for b in breaches]
    return [*found, *list_rules(inventory), *growth_rule(inventory)]
