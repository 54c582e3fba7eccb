"""THE FILE FORMAT: every key and mark by which the audit finds its way in a workbook.

Workbooks in circulation hold these values, in their cells and in their manifests. Never change one: the audit would
misread those workbooks. The audit looks up no other key.
"""

# Starts a text near the top of each sheet. The sheet's key follows, so that the sheet is known under any title.
MARKER = "gpu-storage-workbook: "
MANIFEST_MARKER = f"{MARKER}manifest"
BANNER_ROWS = 3  # the title, a line about the sheet, and the marker
# Defined names that every workbook has, and no inventory.
IDENTIFYING_NAMES = ("read_required", "checks_result")

# Keys of sheets.
SUMMARY, CHECKS, PROVENANCE, TIMELINE = "summary", "checks", "provenance", "timeline"
SIGN_OFF = "sign_off_"  # starts the key of a line whose VALUE a reviewer fills in to sign

# Keys of a table's lines. The body is one line, repeated. The heading is just before it and the end marker just after.
BODY, HEADING, END = "body", "key", "end"
# Lines above a table, and also columns of a list: what a figure is called, its unit, and how it is worked out.
LABEL, UNIT, WORDS = "label", "unit", "words"
BAND = "heading"  # starts the key of a line that only divides a list into parts
ALL_CHECKS = "checks"  # the summary's line with the result of all checks together

# Keys of a list's columns.
VALUE = "value"
RESULT = "result"  # of a check
STATUS, BASIS = "status", "basis"  # how far a figure can be trusted
# Keys of a table's columns.
INDEX = "index"  # the numbers of a ledger's rows
NUMBER = "number"  # ties an overlap or scenario to its column in the job table
NAME, NOTES = "name", "notes"
PROVENANCE_KEYS = ("section", "row", "field")  # which value a row of provenance is about

ARRAY = "array-"  # before a cell's style, makes its formula a one-cell array formula
STEPS = "steps"  # the table of the timeline, whose rows have no names
MARKED = "yes"  # in the job table, puts a job in an overlap or scenario

# In a formula's template, these stand for the formula's own body line, the one above it, the whole body, and the lines
# past the end marker.
OWN, ABOVE, WHOLE, BELOW = "=", "^", "*", "+"
SPAN = f"{HEADING}..{END}"  # the lines that the defined name of an input column covers
WATCHED_BELOW = 50  # how many lines BELOW stands for

# Parts of a quantity's id.
SITE = "site."  # starts that of a figure or input of the whole site
CHECK = f"{SITE}check_"  # starts that of a check's outcome
DRIVER_SUFFIX = "_driver"  # ends that of the overlap or scenario that sets a figure


# Every workbook has these too, but for those that 0.1.0 wrote, and that 0.2.0 wrote with --full.
# The name of a cell that is 0 unless an input check fails. Then the figures are WITHHELD, the first check fails,
# and the plan's other checks are unknown. In the workbooks of 0.2.0, only the summary withholds.
INPUT_FAULT = "input_fault"
INPUT_PROBLEM = "input_problem"  # the name of the cell that then says what is wrong; otherwise it is empty
WITHHELD = "– withheld"
NOT_COMPUTED = "– not computed"  # what a line of a site ledger shows in place of an error
CHANGED = "changed_since_issue"  # the name of a cell that is 0 while every input is as issued
PRIVATE = "private "  # with a number, the key of a line whose issued value locks the manifest. The value is on its left
CHART = "chart"  # the key of the tall line that a list's charts stand on
# An input in a handier unit has two cells on its row. One has the role "input" and a `factor`. The other has the role
# "formula" and the input's id, and holds the product, which is what the ledgers read. A number may be typed over it.


def mark_key(table: str, number: int) -> str:
    """The content of the job table's column for the overlap or scenario of that number, in place of a field's name."""
    return f"{table}:{number}"


def data_line(number: int | str) -> str:
    """The key of the line that a ledger has for the data row of that number."""
    return f"data {number}"


def is_mark(content: str) -> bool:
    return ":" in content


def kind_in(style: str) -> str:
    """The name of the Kind of number that a cell of this style shows; empty for text."""
    return style.partition(":")[2]


def shows_unit(style: str) -> bool:
    return style.endswith("unit")
