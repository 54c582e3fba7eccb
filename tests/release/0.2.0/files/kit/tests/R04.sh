# shellcheck shell=bash
# R04, mixed load. Start it with: ./run.sh --dir DIR --hosts FILE R04

values=()
need_data_set
values+=("DATA=$WORK/data" "DATA_FILES=$DATA_FILES" "DATA_FILE_SIZE=$DATA_FILE_SIZE" "READERS=$DATA_READERS")
values+=("READ_RATE=$(pace 39600000000 "$DATA_READERS" 600)")
writers=$(per_client 0 8)
checkpoint_files 3000000000000 0 "$writers"
values+=("WRITERS=$writers" "FILES=$FILES" "FILE_SIZE=$FILE_SIZE")
values+=("WRITE_RATE=$(pace 30000000000 "$writers" 600)")

one_run() {
  empty_caches
  start_test_fio "DIRECTORY=$SCRATCH" "${values[@]}"
  finish_fio
}
repeat one_run
