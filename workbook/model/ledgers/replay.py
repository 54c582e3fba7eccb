"""The write burst of a cluster whose history was replayed. The replay leaves two factors, so what-ifs stay live."""

from ...formats.kinds import Kind
from ..declare import working


def if_replayed(replayed: str, otherwise: str) -> str:
    return f"IF(OR(GIVEN(site.replay_burst_share), GIVEN(site.replay_average_multiple)), {replayed}, {otherwise})"


# fmt: off
# In the ledger of overlaps, which also has saves_together and saves_long_run.
STEPS = (
    working("largest_save", "Largest single save", Kind.RATE, "The highest rate of one instance's save",
            "HIGHEST(members.own_save)"),
    working("saves_replayed", "Saves, as replayed", Kind.RATE,
            "The larger of share × saves together and multiple × long-run saves, between one save and all together",
            """MIN(saves_together, MAX(largest_save, site.replay_burst_share * saves_together,
                                       site.replay_average_multiple * saves_long_run))"""),
)
# fmt: on
