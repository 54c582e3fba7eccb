# Hypothetical: a research centre whose users share 512 GPUs, and which will have 768 within the four years.
# No schedule keeps its jobs apart, so each rate is that of the worst mix that fits the planned cluster.
version: 1
title: Shared centre, growing to 768 GPUs
provenance: {status: assumed, owner: Research computing, collected: 2026-12-15}

boundaries:
  authoritative_source: The projects' own archives, outside this purchase
  cache_tier: Page cache and local NVMe on each node
  read_endpoint: POSIX mount of the shared filesystem
  checkpoint_staging: Host memory for the largest runs; else the shared filesystem
  commit_boundary: Files synced to the shared filesystem; survives the loss of a compute rack
  restore_boundary: The shared filesystem

environment:
  fabric: A separate 400 Gb/s InfiniBand fabric for storage, with 16 free ports
  client_systems: Nodes of 8 GPUs, with Rocky Linux 9
  rack_limit: One rack of 42 U
  power_limit: 25 kW, cooled by air
  migration: 700 TB from an NFS server, while jobs run
  delivery_date: 2027-06-30

# `instances` is the most of each class that run at once today. Together they want 1,024 GPUs, twice what there are.
# The instances and the runs a year grow with the cluster.
jobs:
  - name: large training
    class: training
    nodes: 32
    gpus: 256
    gpu_read_rate: 0.02 GB/s   # text
    checkpoint_size: 1 TB      # 70 billion parameters, with the optimizer's state
    checkpoint_mode: async
    checkpoint_interval: 30 min
    snapshot_pause: 10 s
    drain_window: 5 min
    retained: 5
    milestones: 12
    milestone_tier: nearline
  - name: vision training
    class: training
    instances: 6
    nodes: 4
    gpus: 32
    gpu_read_rate: 0.16 GB/s   # images that no cache holds
    open_rate: 8000 /s
    checkpoint_size: 20 GB
    checkpoint_interval: 30 min
    checkpoint_pause: 20 s
    retained: 3
    runs_per_year: 400
    final_kept_for: 180 d
  - name: fine-tunes           # they start in sweeps, so they are taken to save together
    class: fine-tuning
    instances: 40
    nodes: 1
    gpus: 8
    gpu_read_rate: 0.01 GB/s
    open_rate: 200 /s
    gpu_checkpoint_size: 14 GB
    checkpoint_interval: 1 h
    checkpoint_pause: 2 min
    retained: 2
    runs_per_year: 5000
    final_kept_for: 90 d
  - name: serving              # reads only when it starts: a model of 140 GB in five minutes
    class: inference
    instances: 32
    nodes: 1
    gpus: 4
    read_bytes: 140 GB
    read_window: 5 min
    hit_rate: 95%
  - name: notebooks
    class: interactive
    instances: 128
    nodes: 1
    gpus: 1
    gpu_read_rate: 0.01 GB/s
    write_rate: 0.002 GB/s
    open_rate: 50 /s
    stat_rate: 200 /s          # imports from environments in home directories

data:
  - {name: Data sets, size: 500 TB, annual_growth: 25%}
  - {name: Home directories, kind: other, size: 60 TB, annual_growth: 20%}
  - {name: Model library, kind: other, size: 40 TB, annual_growth: 20 TB/year}
  - {name: Finished projects, kind: other, size: 600 TB, tier: nearline, annual_growth: 200 TB/year}

site:
  cluster_nodes: 64
  cluster_gpus: 512
  planned_gpus: 768
  planning_years: 4
  delivery: phased
  discount_rate: 4%
  budget: 2000000
  service_margin: 10%
  client_link: 200 Gb/s
  uplink_speed: 400 Gb/s
  uplinks: 16
  shared_fabric: no
  node_memory: 2 TB
  node_memory_in_use: 1 TB
  read_price: 2000 /GB/s
  write_price: 4000 /GB/s

tiers:
  shared: {protection: 8+2, purchase_price: 350 /TB, support: 12%, price_decline: 8%}
  nearline: {protection: 10+2, price: 3 /TB-month}

recovery:
  - name: Power cut
    event: Every job that saves starts again from its checkpoint
    rto: 60 min
    restore_rate: 10 GB/s
    detection: 10 min
    allocation: 20 min
    deserialization: 2 min
    validation: 2 min
