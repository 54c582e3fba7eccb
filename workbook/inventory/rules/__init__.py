"""Every rule on an inventory's typed values. Readers add the place in the file, and the audit adds the cell."""

from ...model.fields import ADJUSTABLE, FIELDS
from ..records import Address, Inventory
from .adjustments import adjustment_rules
from .one_value import value_rule
from .rows import checkpoint_rules, idle_rule, order_rules, other_rules, per_gpu_rule, provenance_rules, read_rules
from .tables import count_rules, growth_rule, list_rules, table_rules, too_many
from .violation import Violation

__all__ = ["Violation", "check_inventory", "too_many"]


def check_inventory(inventory: Inventory) -> list[Violation]:
    found = list(table_rules(inventory))
    for section, name, row in inventory.rows():
        broken = [
            violation for key, stated in row.items() if (violation := value_rule(FIELDS[section][key], stated.value))
        ]
        # A value that is wrong by itself is not compared with its neighbours.
        wrong = {violation.name for violation in broken}
        numbers = {key: value for key, (value, _) in row.items() if isinstance(value, float) and key not in wrong}
        broken += order_rules(numbers)
        if section == "jobs":
            broken += [*read_rules(row, numbers), *checkpoint_rules(row, numbers), *per_gpu_rule(row), *idle_rule(row)]
        elif section in ADJUSTABLE:
            broken += adjustment_rules(row)
        else:
            broken += other_rules(section, row)
        broken += provenance_rules(row)
        found += [Violation(Address(section, name, b.name), b.message, b.mend, b.severity, b.code) for b in broken]
    return [*found, *list_rules(inventory), *count_rules(inventory), *growth_rule(inventory)]
