# shellcheck shell=bash
# R02, write burst. Start it with: ./run.sh --dir DIR --hosts FILE R02

writers=$(per_client 0 8)
checkpoint_files 3000000000000 0 "$writers"

one_run() {
  start_test_fio "DIRECTORY=$SCRATCH" "WRITERS=$writers" "FILES=$FILES" "FILE_SIZE=$FILE_SIZE"
  finish_fio
}
repeat one_run
