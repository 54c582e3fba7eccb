# shellcheck shell=bash
# R01, read burst. Start it with: ./run.sh --dir DIR --hosts FILE R01

need_data_set

one_run() {
  empty_caches
  start_test_fio "DATA=$WORK/data" "DATA_FILES=$DATA_FILES" "DATA_FILE_SIZE=$DATA_FILE_SIZE" "READERS=$DATA_READERS"
  finish_fio
}
repeat one_run
