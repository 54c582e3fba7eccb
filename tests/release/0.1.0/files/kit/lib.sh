# shellcheck shell=bash
# What the tests share. Everything that they write on the storage is under $WORK, which open_session makes.

TESTS=() PROBLEMS=() BACKGROUND=() FAILURES=0 DATA_CLIENTS=0 DATA_READERS=1 TEST=''
declare -A RUNS_OF=() FEWEST_OF=() LIMIT_OF=() NEEDS_OF=()
read -ra SSH_COMMAND <<<"${SSH:-ssh -o BatchMode=yes}"
read -ra MPI_COMMAND <<<"${MPIRUN:-mpirun}"

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*" && exit 2; }
problem() { among "$*" "${PROBLEMS[@]}" || PROBLEMS+=("$*"); }
divide_up() { echo $((($1 + $2 - 1) / $2)); }
larger() { echo $(($1 > $2 ? $1 : $2)); }

among() {
  local each
  for each in "${@:2}"; do [[ $each != "$1" ]] || return 0; done
  return 1
}

declare_test() {
  TESTS+=("$1")
  RUNS_OF[$1]=$2 FEWEST_OF[$1]=$3 LIMIT_OF[$1]=$4 NEEDS_OF[$1]=${*:5}
}

read_names() {
  [[ -r $1 && ! -d $1 ]] || die "cannot read $1"
  mapfile -t NAMES < <(sed -e $'1s/^\xef\xbb\xbf//' -e 's/#.*//' -e 's/^[[:space:]]*//;s/[[:space:]]*$//' -e '/^$/d' -- "$1")
  ((${#NAMES[@]})) || die "$1 names no host"
}

# --- Before anything is written

clients_of() {
  if [[ ${LIMIT_OF[$1]} == exactly ]] && ((FEWEST_OF[$1] < ${#HOSTS[@]})); then
    echo "${FEWEST_OF[$1]}"
  else
    echo "${#HOSTS[@]}"
  fi
}

find_program() { command -v -- "$1" >/dev/null || problem "$1 is not installed here; install it, or name other tests"; }

check_test() {
  local need needs in_all at_least fewest=${FEWEST_OF[$1]}
  CLIENTS=$(larger 1 "$(clients_of "$1")")
  read -ra needs <<<"${NEEDS_OF[$1]}"
  for need in "${needs[@]}"; do
    case $need in
      fio) find_program fio ;;
      ior | mdtest) find_program "$need" && find_program "${MPI_COMMAND[0]}" ;;
      readers:*)
        ((DATA_PER_CLIENT)) || problem "the read tests need the memory of one client; give --memory-gb"
        IFS=: read -r _ in_all at_least <<<"$need"
        DATA_READERS=$(larger "$DATA_READERS" "$(per_client "$in_all" "$at_least")")
        ;;
      spare) fewest=$(larger "$fewest" 2) ;;
      iperf3)
        if $LOCAL; then find_program iperf3; else find_program "${SSH_COMMAND[0]}"; fi
        ((${#SERVERS[@]} >= CLIENTS)) || problem "$1 needs a --server for each of its clients"
        ;;
    esac
  done
  $SMOKE || ((${#HOSTS[@]} >= fewest)) || problem "$1 needs $fewest clients, and ${#HOSTS[@]} are named"
}

check_names() {
  local name seen=()
  for name in "${HOSTS[@]}" "${SERVERS[@]}"; do
    [[ $name =~ ^[A-Za-z0-9][A-Za-z0-9._-]*(,[0-9]+)?$ ]] || problem "this is not a host's name or IPv4 address: $name"
  done
  for name in "${HOSTS[@]%,*}"; do
    ! among "$name" "${seen[@]}" || problem "client $name is named twice"
    seen+=("$name")
  done
}

check_directory() {
  if [[ -z $DIRECTORY ]]; then
    problem "name a directory on the storage with --dir"
  elif [[ ! -d $DIRECTORY || ! -w $DIRECTORY ]]; then
    problem "$DIRECTORY is not a directory that you can write to"
  else
    DIRECTORY=$(CDPATH='' cd -- "$DIRECTORY" && pwd && echo .) && DIRECTORY=${DIRECTORY%$'\n.'}
    # fio splits a path at a colon, and IOR and mdtest at an @, so such a path would lead somewhere else.
    [[ $DIRECTORY =~ ^[A-Za-z0-9/._+,-]+$ ]] ||
      problem "the directory's path may hold only letters, digits and / . _ + , -; give a link to it"
  fi
}

check_setup() {
  local each
  check_directory
  if $LOCAL; then
    ((${#HOSTS[@]} == 0)) || problem "give --local or hosts, not both"
    HOSTS=(localhost)
  fi
  ((${#HOSTS[@]})) || problem "name the clients with --hosts or --host, or give --local"
  check_names
  [[ -z $BEFORE_READ ]] || find_program "$BEFORE_READ"
  ((${#CHOSEN[@]})) || problem "name the tests to run, or all"
  for each in "${CHOSEN[@]}"; do
    if among "$each" "${TESTS[@]}"; then check_test "$each"; else problem "there is no test $each; see --help"; fi
  done
  for each in "${PROBLEMS[@]}"; do say "error: $each"; done
  ((${#PROBLEMS[@]} == 0)) || exit 2
}

# --- A session, a test and a run

open_session() {
  WORK=$(mktemp -d -- "$DIRECTORY/workbook-kit.XXXXXXXX") || die "cannot make a directory in $DIRECTORY"
  readonly WORK SESSION=${WORK##*.}
  trap clean_up EXIT
  trap 'exit 130' INT TERM HUP
  chmod 755 "$WORK"
  [[ $RESULTS == /* ]] || RESULTS=$PWD/$RESULTS
  RESULTS=$RESULTS/$SESSION
  mkdir -p "$RESULTS/logs" || die "cannot write results to $RESULTS"
  say "Working in $WORK"
}

clean_up() {
  if ((${#BACKGROUND[@]})); then
    kill "${BACKGROUND[@]}" 2>/dev/null || true
    wait
  fi
  rm -rf -- "$WORK"
}

close_session() {
  say "Results are in $RESULTS"
  ((FAILURES == 0)) || { say "$FAILURES failed. Return these results too." && exit 1; }
}

begin_test() {
  CLIENTS=$(clients_of "$TEST")
  RUNS=${RUNS_OF[$TEST]}
  label 0
}

# The tool repeats $TAG in its output, so that a result says which test, inventory, scale and run it belongs to.
label() {
  TAG="kit+$TEST+$FINGERPRINT+scale-$SCALE+memory-$MEMORY+$SESSION+run-$1-of-$RUNS"
  NAME=$TEST.$1
}

# repeat COMMAND: every run of the test, each with an empty $SCRATCH.
repeat() {
  local run
  for ((run = 1; run <= RUNS; run++)); do
    say "$TEST: run $run of $RUNS"
    label "$run"
    SCRATCH=$WORK/$TAG
    mkdir "$SCRATCH"
    "$@"
    rm -rf -- "$SCRATCH"
  done
}

failed() {
  printf '%s\n%s\n' "$TAG" "$*" >>"$RESULTS/$NAME.failed"
  say "$TEST: $*; see $RESULTS/logs"
  FAILURES=$((FAILURES + 1))
}

# start OUTPUT COMMAND...: in the background, so that a signal is heard at once. finish waits for all that run.
start() {
  "${@:2}" </dev/null >"$1" 2>>"$RESULTS/logs/$NAME.stderr" &
  BACKGROUND+=($!)
}

finish_last() {
  wait "${BACKGROUND[-1]}" || failed "$1 ended with status $?"
  unset 'BACKGROUND[-1]'
}

finish() { while ((${#BACKGROUND[@]})); do finish_last "$1"; done; }

empty_caches() { [[ -z $BEFORE_READ ]] || "$BEFORE_READ" || die "$BEFORE_READ failed"; }

# --- Sizes

# per_client IN_ALL AT_LEAST: the processes on each client.
per_client() { larger "$(divide_up "$1" "$CLIENTS")" "$2"; }

# files_for BYTES SHARD MOST: "count size" of files that hold BYTES. They outgrow SHARD if there would be too many.
files_for() {
  local files=1
  (($2 == 0)) || files=$(divide_up "$1" "$(larger "$2" "$REQUEST")")
  ((files <= $3)) || files=$3
  echo "$files $(($(divide_up "$1" $((files * REQUEST))) * REQUEST))"
}

# checkpoint_files BYTES SHARD PROCESSES: sets FILES and FILE_SIZE for one process.
checkpoint_files() {
  read -r FILES FILE_SIZE < <(files_for "$(divide_up "$1" $((CLIENTS * $3)))" "$2" 4096)
  need_room $((FILES * FILE_SIZE * CLIENTS * $3))
}

# pace RATE PROCESSES SECONDS: bytes a second for one process, but at least 60 requests in the run.
pace() { larger "$(divide_up "$1" $((CLIENTS * $2)))" "$(divide_up $((REQUEST * 60)) "$3")"; }

need_room() {
  local free
  free=$(df -Pk -- "$WORK" | awk 'NR == 2 { print $(NF - 2) }')
  (($1 / 1024 < free)) || die "$TEST needs $(divide_up "$1" $((10 ** 9))) GB free in $DIRECTORY"
}

# --- fio

# fill JOB NAME=VALUE...: a fio server would look for ${NAME} in its own environment, so it is put in here.
fill() {
  local text setting
  text=$(<"$KIT/tests/$1.fio")
  for setting in "${@:2}"; do text=${text//"\${${setting%%=*}}"/"${setting#*=}"}; done
  printf '%s\n' "$text"
}

# start_fio JOB OUTPUT FIRST SHIFT NAME=VALUE...: on the clients from FIRST on, each moved along by SHIFT hosts.
start_fio() {
  local client job jobs=() ring=$CLIENTS
  ((CLIENTS > 1 || ${#HOSTS[@]} == 1)) || ring=2
  FIO_OUTPUT=$2 FIO_HOSTS=()
  for ((client = $3; client < CLIENTS; client++)); do
    job=$RESULTS/logs/$NAME.client-$client.fio
    fill "$1" "TAG=$TAG" "CLIENT=$client" "${@:5}" >"$job"
    $LOCAL || jobs+=("--client=${HOSTS[(client + $4) % ring]}")
    $LOCAL || FIO_HOSTS+=("${HOSTS[(client + $4) % ring]%,*}")
    jobs+=("$job")
  done
  start "$2" fio --output-format=json+ --eta=never "${jobs[@]}"
}

# fio goes on without a client that it cannot reach, and exits 0.
finish_fio() {
  local host
  finish fio
  for host in "${FIO_HOSTS[@]}"; do
    grep -qF "\"hostname\" : \"$host\"" "$FIO_OUTPUT" || failed "fio has no result from $host"
  done
  [[ -e $RESULTS/$NAME.failed ]] || ! grep -q '"error" : [1-9]' "$FIO_OUTPUT" || failed "a job of fio met an error"
}

start_test_fio() { start_fio "$TEST" "$RESULTS/$NAME.json" 0 0 "$@"; }

# prepare FIRST SHIFT NAME=VALUE...: writes files for a test to read. Without them nothing can go on.
prepare() {
  local before=$FAILURES
  start_fio prepare "$RESULTS/logs/$TEST.prepare.stderr" "$@"
  finish_fio
  ((FAILURES == before)) || close_session
}

# Each reader has its own files. So that they last for the session, every test runs as many readers as any needs.
need_data_set() {
  read -r DATA_FILES DATA_FILE_SIZE < <(files_for "$(divide_up "$DATA_PER_CLIENT" "$DATA_READERS")" "$DATA_SHARD" 512)
  if ((DATA_CLIENTS < CLIENTS)); then
    need_room $((DATA_FILES * DATA_FILE_SIZE * DATA_READERS * (CLIENTS - DATA_CLIENTS)))
    say "$TEST: writing the data set"
    mkdir -p "$WORK/data"
    prepare "$DATA_CLIENTS" 0 "DIRECTORY=$WORK/data" "PROCESSES=$DATA_READERS" \
      "FILES=$DATA_FILES" "FILE_SIZE=$DATA_FILE_SIZE"
    DATA_CLIENTS=$CLIENTS
  fi
}

# --- IOR and mdtest

# start_mpi OUTPUT PROCESSES COMMAND...: that many on each client. All keep UTC, so that runs can be lined up.
start_mpi() {
  local host slots=''
  for host in "${HOSTS[@]:0:CLIENTS}"; do slots+=,${host%,*}:$2; done
  start "$1" "${MPI_COMMAND[@]}" -np $((CLIENTS * $2)) -host "${slots#,}" env TZ=UTC "${@:3}"
}

# --- iperf3

# run_iperf3 OPTION...: every client at once, each against its own server.
run_iperf3() {
  local client server command
  for ((client = 0; client < CLIENTS; client++)); do
    server=${SERVERS[client]}
    command=(iperf3 --client "${server%,*}" --json --extra-data "$TAG" --connect-timeout 10000 "$@")
    [[ $server != *,* ]] || command+=(--port "${server#*,}")
    $LOCAL || command=("${SSH_COMMAND[@]}" "${HOSTS[client]%,*}" "${command[@]}")
    start "$RESULTS/$NAME.client-$client.json" "${command[@]}"
  done
  finish iperf3
  # Before 3.14, iperf3 exits 0 on an error.
  [[ -e $RESULTS/$NAME.failed ]] || ! grep -q '"error":' "$RESULTS/$NAME".client-*.json || failed "iperf3 gave an error"
  sleep 0.3 # a server needs a moment to listen again
}
