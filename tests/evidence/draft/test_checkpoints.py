"""The recorded listings are of real saves, 3 s apart. The others follow Megatron's and DeepSpeed's source."""

import os
from pathlib import Path

import pytest
from pytest import approx

RECORDED = Path(__file__).parents[1] / "recorded"
RECORDS = Path(__file__).parents[2] / "cases/records"
START, GB = 1_772_532_000, 10**9
DCP = {"__0_0.distcp": GB, "__1_0.distcp": GB, ".metadata": 0}
MEGATRON = {"mp_rank_00/model_optim_rng.pt": GB, "mp_rank_01/model_optim_rng.pt": GB}
DISTRIBUTED = DCP | {"common.pt": 0, "metadata.json": 0}
DEEPSPEED = {"mp_rank_00_model_states.pt": GB} | {
    f"zero_pp_rank_{n}_mp_rank_00_optim_states.pt": GB / 2 for n in (0, 1)
}
TRAINER = {"trainer_state.json": 0} | {f"global_step1/{name}": size for name, size in DEEPSPEED.items()}
ORBAX = {"_CHECKPOINT_METADATA": 0, "commit_success.txt": 0} | {f"a/ocdbt.process_{n}/d/x": GB for n in (0, 1)}
IN_PARTS = {f"{part}/{name}": size / 2 for part in ("model", "optim") for name, size in DCP.items()}


def saved(folder, files, step, without="\0"):
    """A step takes 6 s."""
    kept = {name: size for name, size in files.items() if without not in name}
    return "".join(f"{size:.0f}\t{START + 6 * step}.5\t./{folder.format(step)}/{name}\n" for name, size in kept.items())


def tracker(name, step):
    return f"3\t{START + 6 * step + 1}.0\t./{name}\n" if name else ""


@pytest.mark.parametrize(
    ("name", "framework", "generations", "unfinished", "size"),
    [
        ("dcp", "PyTorch DCP", 4, 1, 4e6),
        ("trainer", "Hugging Face Trainer", 3, 0, 1_163_465),
        ("orbax", "Orbax", 3, 1, 752_518),
    ],
)
def test_real_saves(draft, name, framework, generations, unfinished, size):
    found = draft.source(RECORDED / f"{name}.txt")
    assert [found[key] for key in ("kind", "framework", "generations", "unfinished", "size")] == [
        "checkpoints",
        framework,
        generations,
        unfinished,
        approx(size / 1e12, rel=0.002),
    ]
    assert name == "orbax" or found["interval"] == approx(3, abs=0.1)  # Orbax's first save was slow to start


def test_a_folder_reads_as_its_listing_does_and_links_are_no_copies(draft):
    for line in (RECORDED / "dcp.txt").read_text().splitlines():
        size, time, name = line.split("\t")
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
        os.truncate(name, int(size))
        os.utime(name, (float(time), float(time)))
    Path("dcp/last").symlink_to("step-400")
    of_folder, of_listing = draft.source("dcp"), draft.source(RECORDED / "dcp.txt")
    assert [of_folder[key] for key in ("generations", "size")] == [of_listing[key] for key in ("generations", "size")]
    assert of_folder["interval"] == approx(of_listing["interval"])
    assert draft.source("dcp/step-100")["interval"] is None


@pytest.mark.parametrize(
    ("folder", "files", "beside", "missing", "framework"),
    [
        ("step-{}", DCP, "", ".metadata", "PyTorch DCP"),
        ("step_{}", IN_PARTS, "", "optim/.metadata", "PyTorch DCP"),
        ("step_{}", IN_PARTS, "", "optim/", "PyTorch DCP"),
        ("iter_{:07}", MEGATRON, "latest_checkpointed_iteration.txt", "\0", "Megatron"),
        ("iter_{:07}", DISTRIBUTED, "", "metadata.json", "Megatron"),
        ("global_step{}", DEEPSPEED, "latest", "\0", "DeepSpeed"),
        ("checkpoint-{}", TRAINER, "", "trainer_state.json", "Hugging Face Trainer"),
        ("{}", ORBAX, "", "commit_success.txt", "Orbax"),
    ],
)
def test_a_generation_without_its_mark_does_not_count(draft, folder, files, beside, missing, framework):
    listing = "".join(saved(folder, files, step) for step in (100, 200, 300)) + tracker(beside, 300)
    found = draft.source(draft.file(listing + saved(folder, files, 400, missing)))
    expected = {"framework": framework, "generations": 3, "unfinished": 1, "size": 0.002, "interval": 600, "shards": 2}
    assert {key: found[key] for key in expected} == expected


@pytest.mark.parametrize("cut", [200, 300])
def test_a_save_that_some_ranks_did_not_finish(draft, cut):
    saves = [saved("global_step{}", DEEPSPEED, step, "rank_1" if step == cut else "\0") for step in (100, 200, 300)]
    assert draft.source(draft.file("".join(saves) + tracker("latest", 300)))["generations"] == 2


@pytest.mark.parametrize(
    "steps",
    [(1000, 2000, 3000, 4000, 4100, 4200), (100, 200, 237), (100, 200, 237, 300, 400), (1000, 2000, 3000, 3100)],
)
def test_milestones_and_a_last_save_do_not_change_the_interval(draft, steps):
    assert draft.source(draft.file("".join(saved("step-{}", DCP, step) for step in steps)))["interval"] == 600


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ((100, 200, 300, 350), "10 min if the newest is a final save, and 5 min or less if older saves were deleted"),
        ((1500, 9000), "only the best and the last"),
        ((2000, 5000, 7000), "no regular steps"),
        ((100,), "two saves in a row"),
    ],
)
def test_an_interval_that_the_steps_do_not_settle_is_unknown_with_the_reason(draft, steps, reason):
    job = draft.plan("A=" + draft.file("".join(saved("step-{}", DCP, step) for step in steps)))["A"]
    assert (job["checkpoint_size"], job["checkpoint_interval"]) == (0.002, "unknown")
    assert reason in draft.said
    assert reason in draft.inventory.tables["jobs"][0]["checkpoint_interval"].provenance.source


def test_the_trainer_keeps_no_milestones_so_an_early_save_is_its_final_one(draft):
    listing = "".join(saved("checkpoint-{}", TRAINER, step) for step in (100, 200, 300, 310))
    assert draft.source(draft.file(listing))["interval"] == 600


@pytest.mark.parametrize(
    ("name", "generations", "gigabytes", "writers"),
    [
        ("nested-parts", 3, 96, 8),
        ("actor-and-critic", 3, 184, 8),
        ("ranks-as-files", 3, 96, 8),
        ("loader-saves", 3, 96, 8),
        ("accelerate", 3, 28, 4),
        ("top-two-and-last", 3, 96, 8),
        ("milestones-and-last", 4, 2000, 8),
        ("expert-ranks", 3, 28.25, 4),
    ],
)
def test_records(draft, name, generations, gigabytes, writers):
    job = draft.plan(f"A={RECORDS / name}.txt")["A"]
    found = [job[key] for key in ("retained", "checkpoint_size", "checkpoint_interval", "writers")]
    assert found == [generations, approx(gigabytes / 1000), 1800, writers]


def test_unlike_runs_are_jobs_of_their_own_and_settle_no_single_job(draft):
    plan = draft.plan(RECORDS / "unlike-runs.txt")
    saves = [(plan[job]["checkpoint_size"], plan[job]["checkpoint_interval"]) for job in draft.inventory.names("jobs")]
    assert saves == [(0.45, 14_400), (0.0005, 900)]
    job = draft.plan(f"A={RECORDS / 'unlike-runs.txt'}")["A"]
    assert (job["checkpoint_size"], job["checkpoint_interval"]) == ("unknown", "unknown")


@pytest.mark.parametrize(
    "paths",
    [
        ["logs/version_0/checkpoints/epoch=0-step={}.ckpt"],
        ["model_step{}.pt", "optim_step{}.pt"],
        ["ckpt_{}_rank0.pt", "ckpt_{}_rank1.pt"],
        ["model/step_{}/w.pt", "optimizer/step_{}/w.pt"],
        ["2026-03-03_10-00-00/checkpoint-{}/w.pt"],
        ["checkpoint01/{}/w.pt"],
        ["scratch/4711/{}/w.pt"],
        ["sft-from-step5000/iter_{}/w.pt"],
        ["run/{}/0/w.pt", "run/{}/1/w.pt"],
        ["ep0-ba{}-rank0.pt", "ep0-ba{}-rank1.pt"],
    ],
    ids=lambda paths: paths[0],
)
def test_a_save_is_found_by_its_step_and_is_complete_if_it_is_like_its_neighbours(draft, paths):
    sizes = {100: 2 * GB, 200: 2 * GB, 300: 2 * GB, 400: GB}
    rows = [f"{size // len(paths)}\t{START + 6 * n}\t{path.format(n)}\n" for n, size in sizes.items() for path in paths]
    found = draft.source(draft.file("".join(rows) + f"900\t{START}\tsamples/step_50/loss.json\n"))
    assert [found[key] for key in ("generations", "unfinished", "size", "interval")] == [3, 1, 0.002, 600]


def test_a_copy_shows_no_interval(draft):
    files = [(step, name) for step in (1, 2, 3) for name in DCP]
    listing = "".join(f"9\t{START + 100 * (n - n // 3)}\tstep-{step}/{name}\n" for n, (step, name) in enumerate(files))
    assert draft.plan(f"A={draft.file(listing)}")["A"]["checkpoint_interval"] == "unknown"
    assert "as by a copy" in draft.said


@pytest.mark.parametrize(("nodes", "imbalance"), [(1, 1), (64, 10), (512, 74), (1024, 74), ("", "unknown")])
def test_imbalance_is_between_the_nodes_that_write(draft, nodes, imbalance):
    """Rank 0 writes a seventh more than its share: 1/7 + 6/7 ÷ 64 of the whole is 10 even shares of 64 nodes."""
    files = {f"zero_pp_rank_{n}_mp_rank_00_optim_states.pt": 12 * GB / 512 for n in range(512)}
    listing = saved("global_step{}", files | {"mp_rank_00_model_states.pt": 2 * GB}, 100)
    job = draft.plan(f"A={draft.file(listing)}", f"--set=jobs.A.nodes={nodes}")["A"]
    assert (job["writers"], job["shard_imbalance"]) == (512, imbalance)


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        (saved("step-{}", DCP, 1, ".metadata"), "no generation in it is complete: step-1 (no .metadata)"),
        (saved("run", {"model_0.pt": GB, "model_1.pt": GB}, 1), "could be several saves, or the parts of one"),
        (saved("step-{}", DCP, 1).removeprefix(str(GB)), "line 1: this line is no size"),
        (saved("photos", {"a.jpg": 5}, 1), "show no weights"),
        (saved("step-{}", DCP, 1) + "find: './step-2': Permission denied\n", "line 4: this line is no size"),
    ],
)
def test_refusals(draft, listing, message):
    assert message in draft.refusal(draft.file(listing))


@pytest.mark.parametrize("files", [IN_PARTS, DCP], ids=["in parts", "whole"])
@pytest.mark.parametrize(
    "folders",
    [
        ["global_step_100", "global_step_200", "global_step_300"],
        ["gpt--val_loss=2.9-step=100-samples=800.0", "gpt--val_loss=2.5-step=200-samples=1600.0", "gpt-step=300-last"],
        ["2026-03-03_10-50", "2026-03-03_11-00", "2026-03-03_11-10"],
        ["20260303T235000", "20260304T000000", "20260304T001000"],
    ],
    ids=lambda folders: folders[0],
)
def test_a_folder_named_by_its_step_or_time_is_one_generation(draft, folders, files):
    listing = "".join(saved(folder, files, 100 * n) for n, folder in enumerate(folders, 1))
    found = draft.source(draft.file(listing))
    assert [found[key] for key in ("generations", "size", "interval")] == [3, approx(0.002), 600]


def test_folders_without_a_number_show_no_interval(draft):
    found = draft.source(draft.file(saved("20260303_10/best", DCP, 100) + saved("20260303_10/last", DCP, 900)))
    assert [found[key] for key in ("generations", "size", "interval")] == [2, approx(0.002), None]
