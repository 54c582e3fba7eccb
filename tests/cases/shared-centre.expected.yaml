# By hand. On 768 GPUs the instances are 2, 9, 60, 48 and 192. Each mix takes the jobs with the most for a GPU first.
figures:
  read_warm: 55.68            # vision, 288 GPUs × 0.16; large, 480 × 0.02
  read_cold: 74.24            # vision, 288 × 0.16; serving, 48 × 140 ÷ 300; large, 288 × 0.02
  read_required: 92.664       # (74.24 + a restore of 10) × 1.1
  write_burst: 65             # fine-tunes, 60 × 112 ÷ 120; vision, 9 × 20 ÷ 20
  write_required: 71.5
  metadata_rate: 127200       # vision, 9 × 8,000; notebooks, 192 × 250; fine-tunes, 36 × 200
  backlog_peak: 7.845         # fine-tunes, 60 × 0.112; large, 288 ÷ 256 × 1
  shared_data: 1465.119125    # 500 × 1.25^4 + 60 × 1.2^4 + 40 + 4 × 20
  # 2 × 5 + 9 × 3 × 0.02 + 60 × 2 × 0.112 + 1.5 × (400 × 180 × 0.02 + 5,000 × 90 × 0.112) ÷ 365
  shared_checkpoints: 237.021096
  shared_usable: 2136.300276  # those two and 6.9 in flight, ÷ 0.8
  nearline_usable: 1424       # 600 + 4 × 200 + 2 × 12 milestones
  recovery_time: 2824.5       # 34 min + 7,845 ÷ 10
  uplinks_required: 4         # 84.24 × 8 ÷ 0.7 × 1.25 ÷ 400, rounded up
tolerance: {}
not_computed: []
checks: {rto_met: pass, cluster_fits: pass, within_budget: pass, client_link_fits: pass, pause_met: unknown}
