# shellcheck shell=bash
# R17-full_restart, restore rate. Start it with: ./run.sh --dir DIR --hosts FILE R17-full_restart

readers=$(per_client 0 8)
checkpoint_files 3000000000000 0 "$readers"
checkpoint=("DIRECTORY=$WORK/checkpoint-$TEST" "FILES=$FILES" "FILE_SIZE=$FILE_SIZE")

# The next client writes each client's shards.
mkdir "$WORK/checkpoint-$TEST"
prepare 0 1 "${checkpoint[@]}" "PROCESSES=$readers" OFFSET=0

one_run() {
  empty_caches
  start_test_fio "${checkpoint[@]}" "READERS=$readers"
  finish_fio
}
repeat one_run
rm -rf -- "$WORK/checkpoint-$TEST"
