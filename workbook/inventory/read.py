"""An inventory, from a file in any format or from plain data."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import Problem, WorkbookError
from ..files import read_bytes
from ..formats.cells import Cell, Items, Tree, quoted
from ..formats.conventions import Conventions
from ..formats.problem_log import ProblemLog
from ..formats.tables.grid import Grid
from ..formats.tables.records import TABLE_SUFFIXES, read_grids
from ..formats.text import decode
from .assemble import assemble, reading_notes
from .data_tree import data_tree, json_tree
from .limits import MAX_BYTES
from .options import learn_from_options, with_options
from .outline import Outline
from .own_requirements import read_requirements, requirement_rows
from .records import Inventory
from .settings import apply_settings
from .table_tree import choose_grid, headings_of, table_rows, workbook_tree
from .yaml_tree import yaml_tree

_TREE_SUFFIXES = (".yaml", ".yml", ".json")


def read_inventory(path: Path, settings: Sequence[str] = ()) -> Inventory:
    """Read and check an inventory, then apply the what-ifs. `WorkbookError` lists every problem."""
    reading = _FileReader(path.parent)
    return apply_settings(reading.inventory(reading.tree(path), str(path)), settings)


def inventory_from_data(data: Mapping[str, Any], file: str = "<data>") -> Inventory:
    """The same, from dicts and lists shaped like the YAML."""
    return _FileReader(Path()).inventory(data_tree(data, file), file)


def inventory_from_yaml(text: str, file: str) -> Inventory:
    """The same, from YAML that is not on disk yet. Tables that it names are found beside `file`."""
    return _FileReader(Path(file).parent).inventory(yaml_tree(text, file), file)


class _FileReader:
    """One inventory's files, and what is found in them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = ProblemLog()
        self.sources: list[str] = []
        self.conventions: dict[str, Conventions] = defaultdict(Conventions)  # by file

    def inventory(self, root: Tree, file: str) -> Inventory:
        """A file's conventions are learnt from all of its values before any is read."""
        outline = Outline(root, self.log, self._named_table)
        rows = requirement_rows(outline.requirements, self.conventions, self.log)
        if outline.options:
            learn_from_options(outline.options, self.conventions)
        inventory = assemble(outline.raw_rows, file, self.log, self.conventions)
        requirements = read_requirements(rows, self.conventions, self.log)
        self.log.raise_errors()
        inventory = replace(inventory, sources=tuple(self.sources), requirements=requirements)
        if outline.options:
            inventory = with_options(inventory, outline.options, self.conventions)
        return replace(inventory, notes=(*inventory.notes, *reading_notes(self.conventions)))

    def tree(self, path: Path) -> Tree:
        if path.suffix.lower() in TABLE_SUFFIXES:
            return workbook_tree(self._grids(path, "jobs"), self.log)
        data = read_bytes(path, MAX_BYTES)
        if path.suffix.lower() not in ("", *_TREE_SUFFIXES):
            mend = "End the name in .yaml, .json, .xlsx, .csv or .tsv"
            raise WorkbookError(Problem(str(path), f"an inventory is not read from a {path.suffix} file", mend))
        self.sources.append(str(path))
        text = decode(data, str(path), self.log.notes)
        return json_tree(text, str(path)) if path.suffix.lower() == ".json" else yaml_tree(text, str(path))

    def _grids(self, path: Path, section: str) -> list[Grid]:
        grids = read_grids(path, headings_of(section), MAX_BYTES)
        self.sources.append(str(path))
        self.conventions[str(path)] = Conventions(all(grid.point_by_default for grid in grids))
        return grids

    def _named_table(self, cell: Cell, section: str) -> Tree:
        """The rows in the file that a line such as `jobs: jobs.csv` names, beside the inventory."""
        path = self.folder / cell.text.strip().replace("\\", "/")
        if path.suffix.lower() not in TABLE_SUFFIXES:
            mend = "Start each row with `- name: ...`, or name a .csv, .tsv or .xlsx file"
            self.log.error(cell, f"{quoted(cell.text)} is neither a list of rows nor a table's file", mend, section)
        elif not os.path.exists(path):
            self.log.error(cell, f"there is no file {path}", "Give its path from this file's folder", section)
        else:
            try:
                return table_rows(choose_grid(self._grids(path, section), section), section, self.log)
            except WorkbookError as error:
                self.log.errors += error.problems
        return Items([])
