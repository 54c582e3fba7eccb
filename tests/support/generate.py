"""Seeded, valid inventories as plain dicts, shaped like the YAML."""

import copy
import random
import re
from datetime import date, timedelta

from workbook.errors import WorkbookError
from workbook.formats.cells import Cell
from workbook.formats.kinds import Kind
from workbook.inventory.read import inventory_from_data
from workbook.inventory.values import parse_value
from workbook.model.fields import ADJUSTABLE, FIELDS, OPERATIONS, STAGES, TIERS, stages_before

_UNITS = {
    Kind.SIZE: "TB",
    Kind.DURATION: "s",
    Kind.RATE: "GB/s",
    Kind.LINK: "Gb/s",
    Kind.OPERATIONS: "/s",
    Kind.TRANSFER_PRICE: "/TB",
    Kind.STORAGE_PRICE: "/TB-month",
    Kind.PURCHASE_PRICE: "/TB",
    Kind.RATE_PRICE: "/GB/s",
    Kind.YEARLY_SIZE: "TB/year",
}
_AS_OF = date(2026, 12, 1)
_PROVENANCE = {"owner": "ML platform", "collected": "2026-11-16", "window": "one week", "boundary": "storage client"}
# Names that a formula could mistake for a pattern, a number, a test or an outcome.
_AWKWARD_NAMES = ("a*", "b?", "007", "1e3", "no", ">5", "=x", "fail", "pass", "~", "it's", "学习", "a.b")


def spelled(section, name, value):
    """A number in the unit of results, with that unit."""
    kind = FIELDS[section][name].kind
    if isinstance(value, int | float) and kind is Kind.FRACTION:
        return f"{value * 100:.12g}%"
    return f"{value:.12g} {_UNITS[kind]}" if isinstance(value, int | float) and kind in _UNITS else value


def random_inventory(seed, *, jobs=None, gaps=None, cluster=True):
    """`gaps` is the chance that an input which figures need is left out. By default every third seed has gaps."""
    dice = random.Random(seed)
    maker = _Maker(dice, (0.25 if seed % 3 == 2 else 0) if gaps is None else gaps)
    names = [f"job-{number}" for number in range(1, (jobs or dice.randint(1, 6)) + 1)]
    if dice.random() < 0.3:
        names[0] = dice.choice(_AWKWARD_NAMES)
    plan = maker.inventory(names, *(dice.choice(counts) for counts in ((0, 1, 3), (0, 1, 2, 3), (0, 1, 1, 2, 3))))
    plan = maker.with_purchases(plan) if seed % 2 else plan
    return maker.with_cluster(plan) if cluster and seed % 5 > 1 else plan


def any_inventory(seed):
    """A random inventory with any of the other sections too, and with some demands, numbers and sections at nothing."""
    dice, plan = random.Random(f"any {seed}"), random_inventory(seed)
    for change in (*_ABSENCES, *[_zero_a_number] * 6):
        if dice.random() < 0.25:
            plan = _if_valid(plan, change, dice)
    for change in (_add_adjustments, _add_requirements, _add_range, _add_option, _add_environment):
        if dice.random() < 0.5:
            plan = _if_valid(plan, change, dice)
    return plan


def _if_valid(plan, change, dice):
    changed = copy.deepcopy(plan)
    change(changed, dice)
    try:
        inventory_from_data(changed)
    except WorkbookError:
        return plan
    return changed


def _without_section(name):
    return lambda plan, dice: plan.pop(name, None)


def _without_job_fields(pattern):
    def remove(plan, dice):
        plan["jobs"] = [{key: job[key] for key in job if not re.search(pattern, key)} for job in plan["jobs"]]

    return remove


_ABSENCES = (
    *map(_without_section, ("site", "tiers", "data", "boundaries", "schedule", "recovery")),
    _without_job_fields("^read_|_read_|hit_rate|^sample|expansion|shard_size"),
    _without_job_fields("^(?!name|class|nodes|gpus|instances|read_|cold_|hit_|sample)"),  # no job writes
    _without_job_fields(f"^({'|'.join(OPERATIONS)})_rate"),
)


def _numbers(plan):
    """Each number that the plan states without a provenance of its own: its row, section and field."""
    rows = [(row, table) for table in ("jobs", "data", "recovery") for row in plan.get(table, ())]
    rows += [(plan.get("site", {}), "site"), *((row, tier) for tier, row in plan.get("tiers", {}).items())]
    return [
        (row, section, field)
        for row, section in rows
        for field in FIELDS[section].values()
        if field.kind.numeric and not isinstance(row.get(field.name, {}), dict)
    ]


def _zero_a_number(plan, dice):
    if may_be_zero := [(row, field) for row, _, field in _numbers(plan) if 0 in field.bounds]:
        row, field = dice.choice(may_be_zero)
        row[field.name] = 0


def _add_adjustments(plan, dice):
    def adjustment(figure):
        amount = dice.choice(("value", "value", "uplift"))
        number = dice.choice((0, 0.1, 0.5) if amount == "uplift" else (0, 3, 500, 40_000))
        approval = {"reason": "Contingency", "approved_by": "Finance", "date": str(_AS_OF)}
        return {"figure": figure, amount: spelled(figure, amount, number), **approval}

    plan["adjustments"] = list(map(adjustment, dice.sample(list(ADJUSTABLE), dice.randint(1, 3))))


def _add_environment(plan, dice):
    texts = [name for name in FIELDS["environment"] if name != "delivery_date"]
    plan["environment"] = dict.fromkeys(texts, "As it is today") | {"delivery_date": "2027-06-30"}


def _add_requirements(plan, dice):
    limit = {"threshold": dice.choice((0, 99.9)), "unit": "%", "direction": "at least"}
    rows = [{"id": "B1", "text": "Availability", **limit}, {"id": "B2", "text": "Snapshots", "level": "should"}]
    plan["requirements"] = dice.sample(rows, dice.randint(1, 2))


def _add_range(plan, dice):
    if numbers := _numbers(plan):
        row, section, field = dice.choice(numbers)
        value = parse_value(Cell(str(row[field.name])), field)
        row[field.name] = {"value": row[field.name], "high": spelled(section, field.name, value * 2)}


def _add_option(plan, dice):
    settings = {"site.service_margin": "30%", "jobs.*.instances": 0, "jobs.*.checkpoint_pause": "5 min"}
    plan["options"] = {"Other": dict([dice.choice(list(settings.items()))])}


def large_inventory(jobs):
    """That many jobs, with three overlaps and three scenarios. It lacks no input but a planning horizon."""
    maker = _Maker(random.Random(0), 0)
    data = maker.inventory([f"job-{number:04}" for number in range(1, jobs + 1)], 6, 3, 3)
    data["jobs"][0] = maker.job("job-0001", saves=True) | {"open_rate": "100 /s", "instances": 40}
    data["schedule"]["enforced_by"] = "Scheduler partitions"
    data["site"]["write_service"] = f"{40 * jobs} GB/s"
    for scenario in data["recovery"]:
        scenario["rto"] = "3600 s"
    data["recovery"][0].pop("jobs", None)
    return data


class _Maker:
    def __init__(self, dice, gaps):
        self.dice, self.gaps, self.instances = dice, gaps, {}

    def number(self, low, high):
        """Spread evenly over the orders of magnitude. Half are round, so that ties and exact multiples occur."""
        value = low * (high / low) ** self.dice.random()
        return min(high, max(low, float(f"{value:.{self.dice.choice((1, 4))}g}")))

    def some(self, chance=0.5, /, **values):
        return {name: value for name, value in values.items() if self.dice.random() < chance}

    def needed(self, **values):
        return self.some(1 - self.gaps, **values)

    def choices(self, section, *names):
        return self.some(**{name: self.dice.choice(FIELDS[section][name].choices) for name in names})

    def provenance(self):
        collected = _AS_OF - timedelta(self.dice.choice((0, 30, 30, 180, 181)))
        status = self.dice.choice(("assumed", "quoted", "measured", "measured", "policy"))
        return {"status": status, "collected": str(collected), **self.some(source="Ticket 12", owner="Storage")}

    def row(self, section, values, notes=0.2):
        row = {name: spelled(section, name, value) for name, value in values.items()}
        for name in row:
            field = FIELDS[section][name]
            if field.traced and field.kind.numeric and self.dice.random() < 0.05:
                row[name] = {"value": row[name], **self.provenance()}
        return row | self.some(notes, notes="A note") | self.some(0.3, provenance=self.provenance())

    def inventory(self, names, data, overlaps, scenarios):
        dice = self.dice
        boundaries = {name: f"The {name}" for name, field in FIELDS["boundaries"].items() if field.traced}
        schedule = self.row("schedule", self.some(0.7, enforced_by="Scheduler partitions"))
        jobs = [self.job(name, saves=dice.random() < 0.75) for name in names]
        if overlaps:
            schedule["overlaps"] = [
                self.row("overlaps", {"name": f"overlap-{n}", "jobs": self.running(names)}) for n in range(overlaps)
            ]
        sections = {
            **self.some(title="A generated plan", currency="EUR", as_of=str(_AS_OF), notes="Hypothetical"),
            "provenance": {"status": dice.choice(("assumed", "quoted", "measured", "measured")), **_PROVENANCE},
            "boundaries": self.row("boundaries", self.needed(**boundaries)),
            "jobs": jobs,
            "schedule": schedule,
            "data": [self.data(f"data-{n}") for n in range(data)],
            "site": self.site(),
            "tiers": {tier: self.tier(tier) for tier in TIERS},
            "recovery": [self.scenario(f"scenario-{n}", names) for n in range(scenarios)],
        }
        return {"version": 1} | {key: section for key, section in sections.items() if section}

    def several(self, names):
        return self.dice.sample(names, self.dice.randint(1, len(names)))

    def running(self, names):
        """An overlap's jobs: a list, or a map in which most have a count."""
        jobs, dice = self.several(names), self.dice
        counts = {job: dice.randint(0, self.instances[job]) if dice.random() < 0.8 else "yes" for job in jobs}
        return dice.choice((jobs, counts))

    def job(self, name, saves):
        dice, nodes = self.dice, self.dice.choice((1, 2, 8, 48))
        values = {
            "name": name,
            **self.choices("jobs", "class"),
            **self.needed(nodes=nodes, gpus=nodes * 8),
            **self.some(instances=dice.choice((0, 1, 2, 3, 4, 12, 40))),
            **self.some(0.3, readers=nodes * 4, writers=nodes * 8, queue_depth=16),
            **self.some(0.3, write_rate=self.number(0.01, 5), read_from=dice.choice(("shared", "remote"))),
            **self.some(0.2, **{f"{operation}_rate": self.number(1, 9000) for operation in OPERATIONS}),
            **self.some(0.3, sample_size=dice.choice((1.5e-7, 3e-6)), shard_size=0.002),
            **self.some(0.2, file_count=10**6, batch_latency_p99=0.05),
            **self.reads(),
            **(self.checkpoints() if saves else {}),
        }
        self.instances[name] = values.get("instances", 1)
        return self.row("jobs", values)

    def reads(self):
        basis = self.dice.choice(("bytes", "bytes", "samples", "rate", "none"))
        if basis == "rate":
            rate = self.number(0.05, 20)
            return {"read_rate": rate, **self.some(cold_read_rate=rate * 2)}
        if basis == "none":
            return {}
        hit = self.dice.choice((0, 0.5, 0.75, 0.93, 1))
        hits = self.dice.choice(({}, {"hit_rate": hit}, {"hit_rate": hit, "cold_hit_rate": hit / 4}))
        if basis == "samples":
            return {"samples_per_second": self.number(10, 90_000), **self.needed(sample_size=1.15e-7), **hits}
        window = self.needed(read_window=self.number(30, 3600))
        return {"read_bytes": self.number(0.01, 10), **window, **hits, **self.some(0.3, expansion=self.number(1, 4))}

    def checkpoints(self):
        dice, parameters = self.dice, self.number(1e9, 4e11)
        interval, mode = dice.choice((300, 900, 1800, 3600, self.number(300, 7200))), dice.choice(range(4))
        values = {"checkpoint_interval": interval, "retained": dice.choice((0, 1, 2, 3, 3, 5))}
        if dice.random() < 0.5:
            values |= self.needed(checkpoint_size=self.number(0.05, 8), weights_size=self.number(0.01, 1))
            values |= self.some(0.3, parameters=parameters)
        else:
            values |= self.needed(parameters=parameters)
            values |= self.some(0.3, trainable_parameters=parameters / dice.choice((1, 100)), bytes_per_parameter=14)
        if mode:
            values["checkpoint_mode"] = FIELDS["jobs"]["checkpoint_mode"].choices[mode - 1]
        if mode == 3:
            values |= self.some(0.6, durable_interval=interval * dice.choice((1, 2, 12)))
        values |= self.some(save_timing=dice.choice(("together", "independent", "independent")))
        if mode < 2 or dice.random() < 0.3:
            values |= {"checkpoint_pause": self.number(20, 200), **self.some(0.3, pause_overhead=self.number(1, 15))}
        snapshot = {"snapshot_pause": self.number(1, 60)}
        values |= self.needed(**snapshot) if mode == 2 else self.some(0.3, **snapshot)
        values |= self.some(drain_window=interval * dice.choice((0.2, 0.5, 0.8, 1, 1.5)))
        values |= self.some(checkpoint_offset=interval * dice.choice((0.25, 0.5, self.number(0.01, 0.99))))
        values |= self.some(0.3, shard_imbalance=self.number(1, 1.5), mtbi=self.number(60, 900_000))
        return values | self.retention()

    def retention(self):
        dice = self.dice
        ages = {f"{tier}_until": dice.choice((1, 6, 24, 24 * 7, 24 * 30)) * 3600 for tier in TIERS}
        return {
            **self.choices("jobs", "retained_includes_inflight", "milestone_tier", "export_tier", "replicate"),
            **self.some(0.3, staging=dice.choice(FIELDS["jobs"]["staging"].choices), local_retained=dice.randint(0, 3)),
            **self.some(0.3, best=dice.randint(0, 2), milestones=dice.randint(1, 12), exports=dice.randint(1, 6)),
            **self.some(0.3, **ages, replicas_per_day=dice.choice((0.5, 1, 4))),
            **self.some(run_length=self.number(3600, 90 * 86400)),
        }

    def data(self, name):
        values = {"name": name, **self.needed(size=self.number(1, 5000)), **self.choices("data", "kind", "tier")}
        return self.row("data", values | self.some(annual_growth=self.number(0.05, 1.5)))

    def site(self):
        dice, number = self.dice, self.number
        memory = number(0.5, 4)
        values = {
            **self.some(network_efficiency=number(0.5, 1), network_margin=number(0.05, 0.5)),
            **self.some(service_margin=number(0.05, 0.5), planning_years=dice.choice((1, 2.5, 3))),
            **self.needed(cluster_nodes=dice.randint(8, 256), client_link=number(25, 800), client_rate=number(2, 90)),
            **self.needed(uplink_speed=number(100, 800), uplinks=dice.randint(1, 16), cut_capacity=number(200, 9000)),
            **self.needed(shared_fabric=dice.choice(("yes", "no")), node_memory=memory, node_memory_in_use=memory / 2),
            **self.needed(node_nvme=number(0.5, 30), node_nvme_write_rate=number(30, 60), write_service=number(1, 300)),
            **self.needed(read_service=number(5, 500)),
            **self.some(coincidence_risk=dice.choice((1e-4, 0.01, 0.2))),
            **self.needed(gpu_hour_price=number(1, 6), gpu_mtbi=number(1e7, 2e8), egress_price=number(10, 90)),
        }
        return self.row("site", values)

    def tier(self, tier):
        protection = self.dice.choice(("8+2", "4+2", "14+2", "10+6", "3x", "1x"))
        values = {
            **self.needed(protection=protection, price=self.number(1, 150)),
            **self.some(free_fraction=self.dice.choice((0, 0.01, 0.1, 0.3)), spare_fraction=0.05, format_overhead=0.02),
            **self.choices(tier, "price_basis"),
        }
        return self.row(tier, values)

    def with_purchases(self, plan):
        def add(section, row, values):
            row.update({name: spelled(section, name, value) for name, value in values.items()})

        number = self.number
        prices = self.some(read_price=number(500, 5000), write_price=number(500, 9000))
        add("site", plan["site"], prices | self.some(0.7, discount_rate=number(0.01, 0.2), budget=number(1e5, 5e7)))
        add("site", plan["site"], self.some(0.8, planning_years=self.dice.randint(1, 7)))
        for tier, row in plan["tiers"].items():
            terms = self.some(
                purchase_price=number(50, 900), support=number(0.05, 0.3), price_decline=number(0.02, 0.3)
            )
            add(tier, row, terms)
        for row in plan.get("data", ()):
            add("data", row, self.some(0.4, annual_growth_amount=number(10, 900)))
        return plan

    def with_cluster(self, plan):
        """A shared cluster: a limit, growth, a replay, small jobs, rates for each GPU and finished runs."""

        def add(section, row, values):
            row.update({name: spelled(section, name, value) for name, value in values.items()})

        dice, number, site = self.dice, self.number, plan.setdefault("site", {})
        gpus = dice.choice((8, 60, 256, 1000, 4096))
        limit = {"cluster_gpus": gpus} | self.some(planned_gpus=round(gpus * dice.choice((0.5, 1.3, 2))))
        add("site", site, limit if dice.random() < 0.8 else {})
        replay = {"replay_burst_share": number(0.02, 0.9), "replay_average_multiple": number(1, 9)}
        add("site", site, (replay if dice.random() < 0.4 else {}) | self.some(delivery="phased"))
        for job in plan["jobs"]:
            add("jobs", job, dice.choice(({}, {"writers": 1}, {"nodes": 1, "gpus": dice.choice((0, 1, 2, 4))})))
            if "gpus" in job:
                add("jobs", job, self.some(gpu_read_rate=number(0.01, 0.4)))
            if "gpus" in job and "checkpoint_interval" in job:
                add("jobs", job, self.some(gpu_checkpoint_size=0.014))
                add("jobs", job, self.some(0.7, runs_per_year=number(5, 5000), final_kept_for=number(1, 90) * 86400))
        if dice.random() < 0.5:
            plan.get("schedule", {}).pop("enforced_by", None)
        return plan

    def scenario(self, name, jobs):
        dice = self.dice
        stages = [stage for stage in STAGES if stage != "read"]
        values = {
            "name": name,
            **self.some(event="A rack fails", topology="The same nodes", jobs=self.several(jobs)),
            **self.needed(rto=self.number(200, 7200), restore_rate=self.number(2, 200)),
            **self.choices("recovery", "scope", "restore_from"),
            **self.some(0.3, read_amplification=self.number(1, 3)),
            **self.some(0.7, share=dice.choice((0, 0.02, 0.3, 0.7))),
            **self.some(0.7, **{stage: self.number(5, 300) for stage in stages}),
        }
        after = self.some(0.25, **{stage: dice.choice(stages_before(stage)) for stage in list(STAGES)[1:]})
        return self.row("recovery", values) | ({"starts_after": after} if after else {})
