# Hypothetical: the worked example as a tender, bought year by year under a budget, with requirements of its own.
version: 1
title: Storage for the training cluster

provenance:
  status: assumed
  owner: Storage architecture
  collected: 2026-10-29
  window: planning estimate
  boundary: shared storage service

boundaries:
  authoritative_source: Corpus v3 in the object store
  cache_tier: Local NVMe on each node
  read_endpoint: POSIX mount of the shared filesystem
  checkpoint_staging: Staging directory on the shared filesystem
  commit_boundary: Shards and manifest synced; survives the loss of a compute rack
  restore_boundary: The shared filesystem

environment:
  fabric: 200 Gb/s Ethernet with RoCE, on switches of its own
  client_systems: x86-64 GPU servers with Ubuntu 24.04
  rack_limit: One rack of 42U
  power_limit: 12 kW, air-cooled
  migration: 200 TB from the object store, before acceptance
  delivery_date: 2027-03-01

jobs:
  - name: A
    class: training
    nodes: 32
    gpus: 256
    readers: 256
    writers: 256
    read_bytes: 1.2 TB
    read_window: 120 s
    hit_rate: 75%
    checkpoint_size: 2 TB
    checkpoint_interval: 900 s
    checkpoint_pause: 120 s
    drain_window: 600 s
    retained: 3
  - name: B
    class: training
    nodes: 16
    gpus: 128
    readers: 128
    writers: 128
    read_bytes: 1.2 TB
    read_window: 120 s
    hit_rate: 75%
    checkpoint_size: 1 TB
    checkpoint_interval: 900 s
    checkpoint_pause: 120 s
    drain_window: 600 s
    retained: 3
  - name: C
    class: evaluation
    nodes: 2
    readers: 16
    read_rate: 3 GB/s

data:
  - {name: Training corpus, kind: dataset, size: 200 TB, annual_growth: {value: 10%, low: 5%, high: 25%}}
  - {name: Logs and scratch, kind: other, size: 18 TB}

site:
  node_memory: 512 GB
  network_efficiency: 70%
  network_margin: 25%
  planning_years: 5
  delivery: phased
  discount_rate: 8%
  budget: 450000
  gpu_hour_price: 2.50

tiers:
  shared: {free_fraction: 20%, purchase_price: 650 /TB, support: 8%}

recovery:
  - name: Full restart
    event: Both training jobs are interrupted
    rto: 900 s
    restore_rate: 10 GB/s
    detection: 120 s   # includes scheduling
    allocation: 60 s
    deserialization: 120 s
    redistribution: 60 s
    loader_preparation: 30 s

options:
  Bought at once: {site.delivery: upfront}
  Saves in the background: {jobs.*.checkpoint_mode: async, jobs.*.snapshot_pause: 10 s}

requirements:
  - {id: availability, level: must, threshold: 99.9, unit: "%", direction: at least,
     text: "Availability to the clients over each calendar month."}
  - {id: encryption, level: must, text: "Data is encrypted at rest, with keys that the buyer holds."}
  - {id: rebuild, level: should, weight: 3, threshold: 80, unit: "%", direction: at least,
     text: "Share of the required rates that is held during a rebuild."}
  - {id: response, level: should, weight: 2, threshold: 4, unit: h, direction: at most,
     text: "Time until an engineer works on an outage."}
  - {id: quotas, level: should, weight: 1, text: "Quotas for each user and project."}
  - {id: faster, level: should, weight: 2, about: R02, threshold: 25 GB/s, best: 50 GB/s, direction: at least,
     text: "Writes beyond the required burst."}
