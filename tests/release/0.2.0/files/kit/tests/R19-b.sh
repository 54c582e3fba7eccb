# shellcheck shell=bash
# R19-b, checkpoint pause. Start it with: ./run.sh --dir DIR --hosts FILE R19-b

writers=$(per_client 0 8)
checkpoint_files 1000000000000 0 "$writers"
# -C has the next client read each file back. A lone client has no neighbour, and goes around its cache.
options=(-C -Q 1)
((CLIENTS > 1)) || options+=(--posix.odirect)

say "$TEST: 10 writes and reads"
one_run() {
  start_mpi "$RESULTS/$NAME.txt" "$writers" \
    ior -a POSIX -w -r -F -e -g "${options[@]}" -l random -i 10 -t 4194304 -b "$FILE_SIZE" -o "$SCRATCH/shard"
  finish ior
}
repeat one_run
