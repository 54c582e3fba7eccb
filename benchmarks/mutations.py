"""Plant every mutation in every example, and hold a sample's effects to LibreOffice.

python -m benchmarks.mutations [--sample N] [EXAMPLE...]
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support import mutations, office
from tests.support.examples import EXAMPLES, built, example_evaluation

SAMPLED = "cluster-512"  # it uses every ledger


def detection(examples: list[str], path: Path) -> int:
    planted, caught, extra = Counter[str](), Counter[str](), Counter[str]()
    for example in examples:
        formulas, names = (
            list(mutations.distinct_formulas(example)),
            built(example_evaluation(example)).blueprint.names,
        )
        print(f"{example}: {len(formulas)} distinct formulas, {len(names)} names", file=sys.stderr)
        for kind in mutations.KINDS:
            for number in (0, 1):
                batch = mutations.batch(example, kind, number)
                missed, others = mutations.missed_and_extra(example, batch, path)
                planted[kind] += len(batch)
                caught[kind] += len(batch) - len(missed)
                extra[kind] += len(others)
                for wrong in (*missed, *others):
                    print(f"{example}, {kind}: {str(wrong)[:200]}", file=sys.stderr)
    print("| Change | Planted | Caught | Other findings |\n| --- | ---: | ---: | ---: |")
    for kind in mutations.KINDS:
        print(f"| {kind} | {planted[kind]:,} | {caught[kind]:,} | {extra[kind]:,} |")
    print(f"| **All** | {planted.total():,} | {caught.total():,} | {extra.total():,} |")
    return planted.total() - caught.total() + extra.total()


def effects(size: int, path: Path) -> int:
    outcomes = Counter[str]()
    with office.LibreOffice() as libreoffice:
        for seed in range(size):
            mutation = mutations.sample(SAMPLED, seed, main_figure=seed >= size * 0.75)
            audit = mutations.audited_alone(SAMPLED, mutation, path)
            if [finding.area and finding.area.address() for finding in audit.findings] != [mutation.cell]:
                outcome, detail = "WRONG: not one finding at its cell", str([each.message for each in audit.findings])
            elif (impact := audit.findings[0].impact) is None:
                outcome, detail = "reported as unverified", audit.findings[0].unverified
            elif differing := mutations.disagreements(SAMPLED, audit, libreoffice.save(path.read_bytes())):
                outcome, detail = "WRONG: LibreOffice disagrees", str(differing)
            else:
                outcome, detail = (
                    f"agree that {'something' if impact.figures or impact.checks else 'nothing'} moves",
                    "",
                )
            outcomes[outcome] += 1
            if detail:
                print(f"{seed}: {mutation.edit}: {outcome}: {detail[:400]}", file=sys.stderr)
    print("\n".join(f"{count:>4} {outcome}" for outcome, count in outcomes.most_common()))
    return sum(count for outcome, count in outcomes.items() if outcome.startswith("WRONG"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", nargs="*", default=list(EXAMPLES))
    parser.add_argument("--sample", type=int, default=72, help="how many effects to check with LibreOffice")
    arguments, wrong = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder, "mutant.xlsx"), time.process_time()
        wrong += detection(arguments.examples, path)
        print(f"{time.process_time() - start:.0f} s of processor time\n", flush=True)
        wrong += effects(arguments.sample, path)
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
