#!/usr/bin/env bash
# Runs the acceptance tests. README.md says what each one does.
set -euo pipefail
export TZ=UTC LC_ALL=C

readonly FINGERPRINT=74f6-b762-b8a4
readonly SCALE=1
readonly SMOKE=false
readonly REQUEST=4194304
readonly DATA_SHARD=1073741824
MEMORY=0
DATA_PER_CLIENT=0

KIT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$KIT/lib.sh"

# Each test: its id, its runs (IOR repeats by itself), the fewest clients, whether it takes more, and what it needs.
declare_test R01 3 3 or-more fio readers:0:8
declare_test R02 10 2 or-more fio
declare_test R04 3 3 or-more fio readers:0:8
declare_test R05 3 3 or-more fio readers:0:8
declare_test R06 3 2 or-more fio
declare_test R09 3 3 or-more iperf3
declare_test R10 3 2 or-more iperf3
declare_test R17-full_restart 10 2 or-more fio spare
declare_test R19-a 1 1 or-more ior
declare_test R19-b 1 1 or-more ior

usage() {
  cat <<END
Usage: run.sh --dir DIR (--hosts FILE | --host NAME... | --local) [OPTION]... (TEST... | all)

  --dir DIR             A directory on the storage, at the same path on every client
  --host NAME[,PORT]    A client, with the port of its fio server; may be repeated
  --hosts FILE          The same, one to a line
  --local               This machine is the only client
  --server NAME[,PORT]  An iperf3 server on the storage's side; one for each client
  --servers FILE        The same, one to a line
  --memory-gb N         The memory of one client, if README.md asks for it
  --before-read FILE    A program that empties the storage's caches before each read run
  --results DIR         Where results go (results)

Tests: ${TESTS[*]}
END
}

DIRECTORY='' RESULTS=results LOCAL=false BEFORE_READ='' HOSTS=() SERVERS=() CHOSEN=()
while (($#)); do
  case $1 in
    -h | --help) usage && exit ;;
    --local) LOCAL=true ;;
    --dir | --host | --hosts | --server | --servers | --memory-gb | --before-read | --results)
      [[ -n ${2-} ]] || die "$1 needs a value"
      case $1 in
        --dir) DIRECTORY=$2 ;;
        --host) HOSTS+=("$2") ;;
        --hosts) read_names "$2" && HOSTS+=("${NAMES[@]}") ;;
        --server) SERVERS+=("$2") ;;
        --servers) read_names "$2" && SERVERS+=("${NAMES[@]}") ;;
        --before-read) BEFORE_READ=$2 ;;
        --results) RESULTS=$2 ;;
        --memory-gb)
          ((DATA_PER_CLIENT == 0)) || die "the data set is already sized; leave out --memory-gb"
          [[ $2 =~ ^[1-9][0-9]{0,5}$ ]] || die "--memory-gb takes a whole number, such as 2000"
          MEMORY=$(($2 * 10 ** 9))
          DATA_PER_CLIENT=$((MEMORY * 5))
          ;;
      esac
      shift
      ;;
    -*) die "there is no option $1; see --help" ;;
    all) CHOSEN+=("${TESTS[@]}") ;;
    *) CHOSEN+=("$1") ;;
  esac
  shift
done

check_setup
open_session
for TEST in "${TESTS[@]}"; do
  if among "$TEST" "${CHOSEN[@]}"; then
    begin_test
    # shellcheck source=/dev/null
    source "$KIT/tests/$TEST.sh"
  fi
done
close_session
