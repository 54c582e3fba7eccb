# shellcheck shell=bash
# R10, network, clients to storage. Start it with: ./run.sh --dir DIR --hosts FILE R10

repeat run_iperf3 --time 60 --parallel 8
