# Hypothetical: one training job, data that grows, a shared tier that is bought and a nearline tier that is rented.
version: 1
title: Five years of ownership

jobs:
  - name: pretrain
    nodes: 64
    gpus: 512
    read_rate: 10 GB/s
    checkpoint_size: {value: 3 TB, low: 2.5 TB, high: 4.5 TB}
    checkpoint_interval: 30 min
    checkpoint_pause: 60 s
    retained: 3

data:
  - {name: Corpus, size: {value: 500 TB, low: 400 TB, high: 700 TB}, annual_growth: {value: 30%, low: 15%, high: 40%}}
  - {name: Experiments, kind: other, size: 100 TB, annual_growth: {value: 200 TB/year, low: 100 TB/year, high: 300 TB/year}}
  - {name: Raw crawl, size: 2 PB, tier: nearline, annual_growth: 10%}

site:
  planning_years: 5
  discount_rate: 8%
  budget: 3000000
  delivery: phased
  gpu_hour_price: 2.5
  read_price: 2000 /GB/s
  write_price: 4000 /GB/s

tiers:
  shared: {purchase_price: {value: 450 /TB, low: 380 /TB, high: 520 /TB}, support: 15%, price_decline: 10%}
  nearline: {price: 3 /TB-month}

options:
  Five-minute pause: {jobs.pretrain.checkpoint_pause: 5 min}
  Async saves: {jobs.*.checkpoint_mode: async, jobs.*.snapshot_pause: 10 s, jobs.*.drain_window: 10 min}
