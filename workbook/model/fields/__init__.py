"""Every input of an inventory, by section."""

from .adjustments import ADJUSTABLE, adjustment_fields
from .field import TIERS, Bounds, Field
from .jobs import CHECKPOINT_SIGNS, JOB_FIELDS, OPERATIONS
from .rows import DATA_FIELDS, OVERLAP_FIELDS, RECOVERY_FIELDS, STAGES, stages_before
from .site import BOUNDARY_FIELDS, ENVIRONMENT_FIELDS, PLAN_FIELDS, SCHEDULE_FIELDS, SITE_FIELDS, tier_fields

__all__ = [
    "ADJUSTABLE",
    "CHECKPOINT_SIGNS",
    "FIELDS",
    "OPERATIONS",
    "SINGLES",
    "STAGES",
    "TABLES",
    "TIERS",
    "Bounds",
    "Field",
    "stages_before",
]

_SINGLES = {
    "plan": PLAN_FIELDS,
    "boundaries": BOUNDARY_FIELDS,
    "environment": ENVIRONMENT_FIELDS,
    "schedule": SCHEDULE_FIELDS,
    "site": SITE_FIELDS,
    **{tier: tier_fields(tier) for tier in TIERS},
    **{figure: adjustment_fields(figure) for figure in ADJUSTABLE},
}
_TABLES = {"jobs": JOB_FIELDS, "data": DATA_FIELDS, "overlaps": OVERLAP_FIELDS, "recovery": RECOVERY_FIELDS}

SINGLES = tuple(_SINGLES)  # sections with one value for each field; `plan` is the file's top level
TABLES = tuple(_TABLES)  # sections with named rows
FIELDS = {section: {field.name: field for field in fields} for section, fields in (_SINGLES | _TABLES).items()}
