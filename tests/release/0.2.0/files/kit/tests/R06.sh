# shellcheck shell=bash
# R06, long-run writes. Start it with: ./run.sh --dir DIR --hosts FILE R06

writers=$(per_client 0 8)
checkpoint_files 3006000000000 0 "$writers"

one_run() {
  start_test_fio "DIRECTORY=$SCRATCH" "WRITERS=$writers" "FILES=$FILES" "FILE_SIZE=$FILE_SIZE"
  finish_fio
}
repeat one_run
