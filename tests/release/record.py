"""Keeps what a release writes and prints, in a new folder named for its version.

Run it with the Python of a checkout of that release, so that `workbook` and `tests.support` are the release's own:

    uv run --project CHECKOUT python tests/release/record.py VERSION

It needs Linux and LibreOffice. The folder is never changed afterwards. It holds:

    files/           inventories, workbooks, a kit, its results, returned response sheets and their comparison
    cases.json       what was run on them; replay.py says how to read it
    results.json.xz  what each case gave
"""

import csv
import json
import lzma
import random
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import openpyxl
from replay import command, replay

from tests.procurement.acceptance import simulated
from tests.procurement.acceptance import test_full_scale as full_scale
from tests.support import mutations
from tests.support.bids import COLUMNS
from tests.support.drift import formula_at, job, site
from tests.support.examples import EXAMPLES, ROOT, evaluate, example_evaluation, example_path
from tests.support.examples import built as built_workbook
from tests.support.office import LibreOffice
from tests.support.xml_edit import edited
from workbook.sheets.blueprint import Target

RECALCULATE = ("drop_stored_values",)
EXPLAINED = {
    "worked.yaml": ("read_required", "jobs.A.hit_rate", "'recovery.Full restart.recovery_time'", "rto_met"),
    "cluster-512.yaml": ("write_required", "shared_raw", "monthly_cost", "goodput", "provenance_complete"),
    "minimal.yaml": ("uplinks_required",),
    "": ("pasted-value",),
}


def succeed(line):
    done = command(line)
    assert done.exit_code == 0, f"{line}: {done.stderr}"


def report(line, **case):
    return {"run": f"{line} --format json", **case}


def examples():
    for name in EXAMPLES:
        shutil.copy(example_path(name), f"{name}.yaml")
        succeed(f"build {name}.yaml -o .")
        if name != "worked":
            Path(f"{name}-rfp.md").unlink()
        yield f"build {name}", report(f"build {name}.yaml")
        yield f"show {name}.xlsx", report(f"show {name}.xlsx")
        yield f"audit {name}", report(f"audit {name}.xlsx")
    for name in ("worked", "cluster-512"):
        yield f"audit {name} against its inventory", report(f"audit {name}.xlsx --against {name}.yaml")
        yield f"sensitivity {name}", report(f"sensitivity {name}.yaml")
    for source, names in EXPLAINED.items():
        for name in names:
            yield f"explain {name}", report(f"explain {source} {name}")
    yield "show a what-if", report("show worked.yaml --set jobs.A.hit_rate=90% --set site.write_service=20GB/s")
    yield "show failed checks strictly", report("show overloaded.yaml --strict")
    yield "diff two plans", report("diff worked.yaml overloaded.yaml")
    yield "build over the release's outputs", {"run": "build worked.yaml -o ."}
    yield "python cluster-512", {"run": "python cluster-512.yaml"}


def extracted_inventories():
    """CSV and TSV hold only jobs."""
    for name, endings in {"cluster-512": ("yaml", "json", "xlsx"), "minimal": ("csv", "tsv")}.items():
        for ending in endings:
            succeed(f"extract {name}.xlsx -o extracted.{ending}")
            yield f"diff extracted.{ending}", report(f"diff {name}.yaml extracted.{ending}")
    again = ["extract cluster-512.xlsx -o again.yaml"]
    yield "diff extracted today", report("diff cluster-512.yaml again.yaml", before=again)


def scripted_edits(book):
    changed = [("set_value", job("A", "hit_rate"), 0.9), ("set_value", job("B", "checkpoint_size"), 1.5)]
    pasted = ("set_value", site("read_cold"), 20)
    plug = ("set_formula", site("shared_usable"), formula_at(site("shared_usable")) + "+50")
    edits = {
        "input changes": [*changed, RECALCULATE],
        "input changes and stale values": changed,
        "an unused input filled in": [("set_value", job("A", "nodes"), 16), RECALCULATE],
        "a needed input cleared": [("clear", job("A", "read_window")), RECALCULATE],
        "a number typed as text": [("set_value", job("A", "checkpoint_size"), "3 TB"), RECALCULATE],
        "an input out of range": [("set_value", job("A", "hit_rate"), 75), RECALCULATE],
        "a pasted value": [pasted, RECALCULATE],
        "a latent paste": [("paste_values", site("write_burst"))],
        "drift and input changes": [*changed, pasted, plug, RECALCULATE],
        "manual calculation": [("manual_calculation",)],
    }
    for name, each in edits.items():
        yield f"audit {name}", report("audit edited.xlsx", edit=[book, *each])
    reviewed, drifted = ([book, *edits[name]] for name in ("input changes", "drift and input changes"))
    yield "audit against the copy as sent", report(f"audit edited.xlsx --against {book}", edit=drifted)
    yield "show input changes", report("show edited.xlsx", edit=reviewed)
    yield "show refuses drift", report("show edited.xlsx", edit=drifted)
    repair = ["audit edited.xlsx --repair repaired.xlsx"]
    yield "diff a repair", report(f"diff {book} repaired.xlsx", edit=drifted, before=repair)
    annotate = ["audit edited.xlsx --annotate marked.xlsx"]
    yield "audit an annotated copy", report("audit marked.xlsx", edit=drifted, before=annotate)


def edits_in_libreoffice(office):
    reviewed = [
        ("set_value", job("A", "hit_rate"), 0.9),
        ("insert_rows", "Jobs", 9),
        ("set_value", "Jobs!A9", "D"),
        ("set_value", job("B", "read_rate"), 4),  # the new row is where B was
        ("comment", job("A", "hit_rate"), "From last week's trace"),
        ("insert_columns", "Jobs", 3),
        ("rename_sheet", "Network", "Fabric"),
        ("add_sheet", "My notes"),
    ]
    drifted = [
        ("set_value", site("read_cold"), 20),
        ("set_formula", site("shared_usable"), formula_at(site("shared_usable")) + "*1.1"),
        ("hide_rows", job("B", "name")),
        ("insert_rows", "Reads", 7, 2),
    ]
    for name, source, edits in (
        ("resaved", "cluster-512", []),
        ("reviewed", "worked", [("unprotect",), *reviewed]),
        ("drifted", "worked", [("unprotect",), *drifted]),
    ):
        Path(f"{name}.xlsx").write_bytes(office.save(Path(f"{source}.xlsx").read_bytes(), edits))
        yield f"audit {name} in LibreOffice", report(f"audit {name}.xlsx")
    yield "diff reviewed in LibreOffice", report("diff worked.yaml reviewed.xlsx")
    yield "python reviewed in LibreOffice", {"run": "python reviewed.xlsx"}


def singles_cell(line):
    """Where a value without a row is typed in the worked example."""
    built = built_workbook(example_evaluation("worked"))
    sheet = next(sheet for sheet in built.blueprint.sheets.values() if sheet.part == "input" and line in sheet.cells)
    return built.placement.area(Target(sheet.key, "value", line)).address()


def review_rounds(office, stem, build_option):
    """Two reviewers' copies, their merge, and the merge's own audit. One copy is signed and approves a value."""
    signed = {"sign_off_approved_by": "Finance", "sign_off_reviewed_by": "Storage", "read_required_value": 40}
    signed |= {"read_required_reason": "Rounded up", "read_required_approved_by": "Board", "read_required_date": 46357}
    copies = {
        "signed": [("set_value", singles_cell(line), value) for line, value in signed.items()],
        "finance": [
            ("set_value", job("A", "read_bytes"), 2.4),
            ("comment", job("A", "read_bytes"), "From the new corpus"),
            ("add_sheet", "Budget"),
            ("set_formula", "Budget!B2", "=read_required*2000"),
        ],
        "ops": [("set_value", job("B", "hit_rate"), 0.5)],
    }
    for name, edits in copies.items():
        data = office.save(Path(f"{stem}.xlsx").read_bytes(), [("unprotect",), *edits])
        Path(f"{stem}-{name}.xlsx").write_bytes(data)
        yield f"audit {name}", report(f"audit {stem}-{name}.xlsx --against {stem}.xlsx")
    merge = f"merge {stem}.xlsx {stem}-finance.xlsx {stem}-ops.xlsx"
    succeed(f"{merge} -o {stem}-merged.xlsx")
    succeed(f"build {stem}-signed.xlsx -o rebuilt {build_option}")
    shutil.move(f"rebuilt/{stem}-signed.xlsx", f"{stem}-approved.xlsx")
    shutil.rmtree("rebuilt")
    yield "merge two copies", report(f"{merge} -o again.xlsx")
    for name in ("merged", "approved"):
        yield f"audit {name}", report(f"audit {stem}-{name}.xlsx")
        yield f"show {name}", report(f"show {stem}-{name}.xlsx")
    rebuild = [f"build {stem}-merged.xlsx -o rebuilt"]
    yield "audit a rebuilt merge", report(f"audit rebuilt/{stem}-merged.xlsx", before=rebuild)


def full_layout():
    """A workbook in which every input is live."""
    succeed("build worked.yaml -o full --full")
    shutil.move("full/worked.xlsx", "full.xlsx")
    shutil.rmtree("full")
    cases = {"audit as built": report("audit full.xlsx"), "show": report("show full.xlsx")}
    return {f"{name}, full": case for name, case in cases.items()}


def decisions():
    yield "options", report("options five-years.xlsx")
    yield "tradeoff", report("tradeoff five-years.yaml")
    yield "uncertainty", report("uncertainty five-years.xlsx --draws 200")


def mutation_run():
    """Two of each kind share a file. Names have a file of their own, since a deleted name explains a #REF!."""
    formula_kinds = [kind for kind in mutations.KINDS if kind not in mutations.NAME_KINDS]
    for seed, example in enumerate(("cluster-512", "worked", "minimal")):
        dice = random.Random(seed)
        for part, kinds in (("formulas", formula_kinds), ("names", mutations.NAME_KINDS)):
            drawn = [each for kind in kinds for each in dice.sample(mutations.batch(example, kind, seed % 2), 2)]
            edits = {each.cell: each.edit for each in drawn}.values()
            yield f"audit mutated {part} of {example}", report("audit edited.xlsx", edit=[f"{example}.xlsx", *edits])
    for seed in range(6):
        edit = ["cluster-512.xlsx", mutations.sample("cluster-512", seed, main_figure=True).edit]
        yield f"audit mutation {seed}", report("audit edited.xlsx", edit=edit)


def bids(office):
    """The answers of the hypothetical bids in docs/, typed into the response sheet."""
    succeed("kit worked.yaml -o kit")
    for letter in "abc":
        book = openpyxl.load_workbook("kit/response.xlsx")
        rows = {row[0].value: row for row in book.active.iter_rows()}
        lines = (ROOT / f"docs/bids/supplier-{letter}.csv").read_text(encoding="utf-8").splitlines()
        for id, _, *answers in csv.reader(lines[2:], delimiter=lines[1][len("ID")]):
            for cell, text in zip(rows[id][COLUMNS.index("offered") :], answers, strict=False):
                if text and id != "fingerprint":
                    cell.value = float(text) if text.replace(".", "", 1).isdigit() else text
        book.save(f"bid-{letter}.xlsx")
    Path("bid-a.xlsx").write_bytes(office.save(Path("bid-a.xlsx").read_bytes()))
    with open("bid-c.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=";").writerows(book.active.values)
    Path("bid-c.xlsx").unlink()
    yield "compare three bids", report("compare worked.yaml bid-a.xlsx bid-b.xlsx bid-c.csv")
    yield "compare by the workbook", report("compare worked.xlsx bid-a.xlsx")
    yield "compare a blank sheet", report("compare worked.yaml kit/response.xlsx")
    yield "compare by another plan", report("compare worked.yaml bid-a.xlsx --set site.service_margin=50%")
    yield "kit over the release's kit", {"run": "kit worked.yaml -o kit"}


def comparison(office):
    """The award of the hypothetical tender in docs/. Its workbook and a response sheet each carry their own copy."""
    shutil.copytree(ROOT / "docs/tender", "tender")
    offers = " ".join(sorted(str(path) for path in Path("tender").glob("*.csv")))
    compare = f"compare tender/plan.yaml {offers} --years 5 --discount 8% --rate EUR=1.10"
    command(f"{compare} -o comparison.xlsx")  # it exits 1, as some bids fail
    Path("comparison-resaved.xlsx").write_bytes(office.save(Path("comparison.xlsx").read_bytes()))
    sheet = openpyxl.load_workbook("comparison.xlsx").worksheets[0]
    formula = next(cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f")
    pasted = ("set_value", f"'{sheet.title}'!{formula.coordinate}", 1)
    Path("comparison-drifted.xlsx").write_bytes(edited(Path("comparison.xlsx").read_bytes(), pasted))
    yield "compare for an award", report(compare)
    yield "compare over the release's comparison", {"run": f"{compare} -o comparison.xlsx"}
    for name in ("comparison", "comparison-resaved", "comparison-drifted", "bid-a"):
        yield f"audit {name}", report(f"audit {name}.xlsx")


def kit_results():
    """The kit's own scripts, run against stand-ins for the benchmarks."""
    Path("everything.json").write_text(json.dumps(simulated.EVERYTHING, indent=1))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        done = simulated.run_simulated(evaluate(simulated.EVERYTHING), folder, full_scale.JUST_ENOUGH, 4, "all")
        assert done.returncode == 0, done.stderr
        full_scale.fill_in_forms(folder)
        timings = (folder / "kit/timings.csv").read_bytes() + full_scale.TIMINGS.encode()
        (folder / "results/timings.csv").write_bytes(timings)
        shutil.make_archive("results", "xztar", folder, "results")
    yield "accept a pass", report("accept everything.json results --strict")
    yield "accept by a harder plan", report("accept everything.json results --set site.service_margin=20%")
    shutil.unpack_archive("results.tar.xz")
    outputs = sorted(path for path in Path("results").glob("*/**/*") if path.suffix in (".json", ".txt"))
    one_of_each = {path.name.partition("-")[0] + path.suffix: path for path in outputs}
    readable = [str(path) for path in one_of_each.values() if command(f"evidence {path}").exit_code == 0]
    shutil.rmtree("results")
    yield "evidence of benchmarks", report(f"evidence {' '.join(readable)}")


def trace():
    dice = random.Random(0)
    samples = "".join(f"{1772532000 + 10 * n},C,{dice.uniform(2, 5):.3f}\n" for n in range(1, 91))
    Path("traffic.csv").write_text("time,job,read_rate (GB/s)\n" + samples)
    into = "evidence traffic.csv --into worked.yaml -o measured.yaml --owner Platform --boundary client"
    yield "evidence of a trace", report(into)
    yield "diff after a trace", report("diff worked.yaml measured.yaml", before=[into])


def record(folder):
    (folder / "files").mkdir(parents=True)
    with chdir(folder / "files"), LibreOffice() as office:
        cases = dict(examples()) | dict(extracted_inventories()) | dict(scripted_edits("worked.xlsx"))
        cases |= dict(edits_in_libreoffice(office)) | dict(mutation_run())
        cases |= dict(review_rounds(office, "worked", "")) | full_layout() | dict(decisions())
        cases |= dict(bids(office)) | dict(comparison(office)) | dict(kit_results()) | dict(trace())
    lines = (f"{json.dumps(name)}: {json.dumps(case)}" for name, case in cases.items())
    (folder / "cases.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    results = {name: replay(case, folder / "files") for name, case in cases.items()}
    (folder / "results.json.xz").write_bytes(lzma.compress(json.dumps(results).encode()))


if __name__ == "__main__":
    record(Path(__file__).resolve().parent / sys.argv[1])
