version: 1
title: 512-GPU cluster, mixed workload
as_of: 2026-12-01

provenance:
  owner: ML platform
  collected: 2026-11-16
  window: planning estimate
  boundary: shared storage client

boundaries:
  authoritative_source: Corpus 2026.10 and the image set, owned by Data platform
  cache_tier: Page cache and local NVMe on each node
  read_endpoint: POSIX mount of the parallel filesystem
  checkpoint_staging: Host memory, or local NVMe for the 70B job
  commit_boundary: Shards, directory and manifest synced; survives the loss of one storage enclosure
  restore_boundary: The parallel filesystem

jobs:
  - name: pretrain-405b
    class: training
    nodes: 48
    gpus: 384
    writers: 384
    read_bytes: 60 GB
    read_window: 10 min
    open_rate: 40 /s
    shard_size: 14.8 GB
    checkpoint_size: {value: 5292.25 GiB, status: measured, window: 10 saves, boundary: bytes on the filesystem after sync}
    parameters: 405B
    checkpoint_mode: async
    checkpoint_interval: 30 min
    drain_window: 10 min
    snapshot_pause: 20 s
    shard_imbalance: 1.1
    retained: 3
    best: 1
    local_retained: 1
    milestones: 12
    exports: 4
    nearline_until: 1 d
    run_length: 60 d
    replicas_per_day: 1
    replicate: weights
  - name: continue-70b
    class: training
    nodes: 8
    gpus: 64
    read_rate: 200 MB/s
    parameters: 70B
    bytes_per_parameter: 14
    checkpoint_mode: tiered
    checkpoint_interval: 15 min
    checkpoint_offset: 7.5 min
    drain_window: 10 min
    retained: 5
  - name: multimodal-8b
    class: training
    nodes: 8
    gpus: 64
    read_bytes: 21.6 TB
    read_window: 15 min
    hit_rate: {value: 72%, status: measured, owner: Data platform, window: 7 days, boundary: behind the NVMe cache}
    expansion: 1.5
    open_rate: 40000 /s
    stat_rate: 40000 /s
    sample_size: 400 kB
    file_count: 900000000
    parameters: 8B
    checkpoint_interval: 15 min
    checkpoint_pause: 30 s
    pause_overhead: 10 s
    retained: 3
  - name: adapters
    class: fine-tuning
    instances: 8
    nodes: 1
    gpus: 8
    read_bytes: 300 GB
    read_window: 10 min
    hit_rate: 50%
    parameters: 70B
    trainable_parameters: 200M
    checkpoint_interval: 10 min
    checkpoint_pause: 10 s
    retained: 5
  - name: streaming-eval
    class: evaluation
    read_rate: 1 GB/s
    read_from: remote
  - name: ingest
    class: ingestion
    nodes: 2
    read_rate: 2 GB/s
    write_rate: 2 GB/s
    create_rate: 5000 /s

schedule:
  enforced_by: Slurm reservations give the last eight nodes to one partition at a time
  overlaps:
    weekdays: [pretrain-405b, continue-70b, adapters]
    weekends: [pretrain-405b, continue-70b, multimodal-8b]

data:
  - name: Text corpus
    kind: dataset
    size: 120 TB
  - name: Image set
    kind: dataset
    size: 360 TB
    annual_growth: 25%
  - name: Tokenized copies
    kind: prepared
    size: 60 TB
  - name: Home and logs
    kind: other
    size: 40 TB
  - name: Raw crawl
    kind: dataset
    size: 1.5 PB
    tier: archive

site:
  network_efficiency: 80%
  network_margin: {value: 25%, status: policy}
  service_margin: {value: 10%, status: policy}
  planning_years: 2 years
  cluster_nodes: 64
  client_link: {value: 400 Gb/s, status: quoted}
  uplink_speed: {value: 400 Gb/s, status: quoted}
  shared_fabric: no
  node_memory: 2 TB
  node_memory_in_use: 1.2 TB
  node_nvme: 30.72 TB
  node_nvme_write_rate: 10 GB/s
  write_service: 20 GB/s
  gpu_hour_price: 5
  gpu_mtbi: 1250 d
  egress_price: 50 /TB

tiers:
  shared:
    free_fraction: 20%
    protection: 8+2
    spare_fraction: 4%
    format_overhead: 2%
    price: 45 /TB-month
  nearline:
    price: 12.5 /TB-month
  archive:
    protection: 3x
    price: 1.5 /TB-month
    price_basis: raw

recovery:
  - name: Rack lost
    event: A compute rack loses power
    jobs: [pretrain-405b, continue-70b]
    rto: {value: 15 min, status: policy}
    restore_rate: 25 GB/s
    topology: Restart on spare nodes with the same rank count
    detection: 1 min
    scheduling: 1 min
    allocation: 90 s
    selection: 10 s
    deserialization: 1 min
    redistribution: 45 s
    loader_preparation: 5 min
    validation: 1 min
    starts_after:
      loader_preparation: allocation
  - name: Node replaced
    event: One node fails
    jobs: [pretrain-405b]
    scope: node
    rto: {value: 10 min, status: policy}
    restore_rate: 8 GB/s
    detection: 1 min
    allocation: 90 s
    deserialization: 1 min
    validation: 1 min
