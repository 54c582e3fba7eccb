# Hypothetical: the smallest inventory that says something useful.
jobs:
  - name: training
    read_rate: 2 GB/s
    checkpoint_size: 1 TB
    checkpoint_interval: 30 min
    checkpoint_pause: 60 s
    retained: 3
