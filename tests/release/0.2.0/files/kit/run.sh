#!/usr/bin/env bash
# Runs the acceptance tests. README.md says what each one does.
set -euo pipefail
export TZ=UTC LC_ALL=C

readonly FINGERPRINT=74f6-b762-b8a4
readonly SCALE=1
readonly SMOKE=false
readonly REQUEST=4194304
readonly DATA_SHARD=1073741824
readonly OLDEST_FIO=3.30
readonly WRITE_RATE=25000000000 # required, in bytes a second
readonly DATA_LIMIT=266994000000000 # bytes that the required capacity leaves for the data set; 0 for no limit
readonly DATA_CLIENTS=3 # of the widest read test
MEMORY=0
DATA_PER_CLIENT=0

KIT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source-path=SCRIPTDIR source=lib.sh
source "$KIT/lib.sh"

# Each test: its id, its runs (IOR repeats by itself), the fewest clients, whether it takes more,
# its seconds at the required rates, its bytes beside the data set, and what it needs.
declare_test R01 3 3 or-more 900 0 fio readers:0:8
declare_test R02 10 2 or-more 1200 3000000000000 fio
declare_test R04 3 3 or-more 1800 3000000000000 fio readers:0:8
declare_test R05 3 3 or-more 1800 0 fio readers:0:8
declare_test R06 3 2 or-more 2700 3006000000000 fio
declare_test R09 3 3 or-more 180 0 iperf3
declare_test R10 3 2 or-more 180 0 iperf3
declare_test R17-full_restart 10 2 or-more 3120 3000000000000 fio spare
declare_test R19-a 1 1 or-more 1600 2000000000000 ior
declare_test R19-b 1 1 or-more 800 1000000000000 ior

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
  --dry-run             State the time and space, try the clients, and stop
  --keep                Leave the data set on the storage at the end
  --resume SESSION      Go on with a session: its finished runs and its data stay
  --data-from SESSION   Start a new session on the data set that another one left

Tests: ${TESTS[*]}
END
}

DIRECTORY='' RESULTS=results LOCAL=false BEFORE_READ='' DRY_RUN=false KEEP=false RESUME='' DATA_FROM=''
HOSTS=() SERVERS=() CHOSEN=()
while (($#)); do
  case $1 in
    -h | --help) usage && exit ;;
    --local) LOCAL=true ;;
    --dry-run) DRY_RUN=true ;;
    --keep) KEEP=true ;;
    --dir | --host | --hosts | --server | --servers | --memory-gb | --before-read | --results | --resume | --data-from)
      [[ -n ${2-} ]] || die "$1 needs a value"
      case $1 in
        --dir) DIRECTORY=$2 ;;
        --host) HOSTS+=("$2") ;;
        --hosts) read_names "$2" && HOSTS+=("${NAMES[@]}") ;;
        --server) SERVERS+=("$2") ;;
        --servers) read_names "$2" && SERVERS+=("${NAMES[@]}") ;;
        --before-read) BEFORE_READ=$2 ;;
        --results) RESULTS=$2 ;;
        --resume) RESUME=$2 ;;
        --data-from) DATA_FROM=$2 ;;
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
state_plan
open_session
try_everything
if $DRY_RUN; then say "Everything answered. No test was run." && exit; fi
for TEST in "${PENDING[@]}"; do
  begin_test
  # shellcheck source=/dev/null
  source "$KIT/tests/$TEST.sh"
done
close_session
