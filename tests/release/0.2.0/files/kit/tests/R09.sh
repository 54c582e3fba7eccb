# shellcheck shell=bash
# R09, network, storage to clients. Start it with: ./run.sh --dir DIR --hosts FILE R09

repeat run_iperf3 --time 60 --parallel 8 --reverse
