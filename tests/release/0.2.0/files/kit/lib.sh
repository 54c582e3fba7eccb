# shellcheck shell=bash
# What the tests share. Everything that they write on the storage is under $WORK, which open_session makes.

TESTS=() PENDING=() PROBLEMS=() BACKGROUND=() FAILURES=0 DATA_READERS=1 PEAK=0 TEST='' FINISHED=false
declare -A RUNS_OF=() FEWEST_OF=() LIMIT_OF=() SECONDS_OF=() BYTES_OF=() NEEDS_OF=()
declare -A CLIENTS_WITH=() # for each program that the pending tests need, on how many clients
readonly DATA_PASSES=8
read -ra SSH_COMMAND <<<"${SSH:-ssh -o BatchMode=yes}"
read -ra MPI_COMMAND <<<"${MPIRUN:-mpirun}"

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*" && exit 2; }
problem() { ((${#PROBLEMS[@]} >= 20)) || among "$*" "${PROBLEMS[@]}" || PROBLEMS+=("$*"); }
divide_up() { echo $((($1 + $2 - 1) / $2)); }
larger() { echo $(($1 > $2 ? $1 : $2)); }
gigabytes() { echo "$(divide_up "$1" $((10 ** 9))) GB"; }
hours() { printf '%d h %02d min' $((($1 + 59) / 3600)) $((($1 + 59) / 60 % 60)); }
number_in() { if [[ -s $1 ]]; then cat -- "$1"; else echo 0; fi; }

among() {
  local each
  for each in "${@:2}"; do [[ $each != "$1" ]] || return 0; done
  return 1
}

declare_test() {
  TESTS+=("$1")
  RUNS_OF[$1]=$2 FEWEST_OF[$1]=$3 LIMIT_OF[$1]=$4 SECONDS_OF[$1]=$5 BYTES_OF[$1]=$6 NEEDS_OF[$1]=${*:7}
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

check_fio() {
  find_program fio
  local version
  version=$(fio --version 2>/dev/null </dev/null) || return 0
  [[ $(printf '%s\n' "fio-$OLDEST_FIO" "$version" | sort -V | tail -n 1) == "$version" ]] ||
    problem "this is $version, and the tests need $OLDEST_FIO or later: older ones loop over one file in timed writes"
}

check_test() {
  local need needs fewest=${FEWEST_OF[$1]}
  CLIENTS=$(larger 1 "$(clients_of "$1")")
  read -ra needs <<<"${NEEDS_OF[$1]}"
  for need in "${needs[@]}"; do
    CLIENTS_WITH[$need]=$(larger "$CLIENTS" "${CLIENTS_WITH[$need]-0}")
    case $need in
      ior | mdtest) find_program "$need" && find_program "${MPI_COMMAND[0]}" ;;
      readers:*) ((DATA_PER_CLIENT)) || problem "the read tests need the memory of one client; give --memory-gb" ;;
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
  local name
  local -A seen=()
  for name in "${HOSTS[@]}" "${SERVERS[@]}"; do
    [[ $name =~ ^[A-Za-z0-9][A-Za-z0-9._-]*(,[0-9]+)?$ ]] || problem "this is not a host's name or IPv4 address: $name"
  done
  for name in "${HOSTS[@]%,*}"; do
    [[ -z ${seen[.$name]-} ]] || problem "client $name is named twice"
    seen[.$name]=1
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

# A session goes on only with the kit, the storage and the clients that it began with.
setting() { printf '%s\n' "$FINGERPRINT 2 $SCALE $MEMORY $DIRECTORY" "${HOSTS[@]}"; }

check_session() {
  [[ $RESULTS == /* ]] || RESULTS=$PWD/$RESULTS
  if [[ -n $RESUME && -n $DATA_FROM ]]; then
    problem "give --resume or --data-from, not both"
  elif [[ ! $RESUME$DATA_FROM =~ ^[A-Za-z0-9]*$ ]]; then
    problem "name a session as its folder under results is named"
  elif [[ -n $DATA_FROM && ! -d $DIRECTORY/workbook-kit.$DATA_FROM/data ]]; then
    problem "session $DATA_FROM left no data set in $DIRECTORY"
  elif [[ -n $RESUME && ! -f $RESULTS/$RESUME/.setting ]]; then
    problem "there is no session $RESUME in $RESULTS"
  elif [[ -n $RESUME && $(setting) != "$(<"$RESULTS/$RESUME/.setting")" ]]; then
    problem "session $RESUME had another kit, directory, memory or list of clients"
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
  check_session
  [[ -z $BEFORE_READ ]] || find_program "$BEFORE_READ"
  ((${#CHOSEN[@]})) || problem "name the tests to run, or all"
  for each in "${CHOSEN[@]}"; do
    among "$each" "${TESTS[@]}" || problem "there is no test $each; see --help"
  done
  for each in "${TESTS[@]}"; do
    if among "$each" "${CHOSEN[@]}" && ! [[ -n $RESUME && -e $RESULTS/$RESUME/.done/$each.${RUNS_OF[$each]} ]]; then
      PENDING+=("$each")
      check_test "$each"
    fi
  done
  [[ -z ${CLIENTS_WITH[fio]-} ]] || check_fio
  for each in "${PROBLEMS[@]}"; do say "error: $each"; done
  ((${#PROBLEMS[@]} == 0)) || exit 2
}

# Says what each test takes, and sets PEAK to the most bytes that are on the storage at one time.
state_plan() {
  local seconds=0 data=0 largest=0
  count_data_readers
  say "At the required rates:"
  for TEST in "${PENDING[@]}"; do
    CLIENTS=$(clients_of "$TEST")
    [[ ${NEEDS_OF[$TEST]} != *readers:* ]] || data=$(larger "$data" $(($(data_per_client) * CLIENTS)))
    largest=$(larger "$largest" "${BYTES_OF[$TEST]}")
    seconds=$((seconds + SECONDS_OF[$TEST]))
    say "  $TEST: $(hours "${SECONDS_OF[$TEST]}"), $(gigabytes "${BYTES_OF[$TEST]}")"
  done
  if ((data && WRITE_RATE)); then
    seconds=$((seconds + data / WRITE_RATE))
    say "  Writing the data set: $(hours $((data / WRITE_RATE))), $(gigabytes "$data")"
  elif ((data)); then
    say "  Writing the data set: $(gigabytes "$data"). No write rate is required, so its time is not counted"
  fi
  PEAK=$((data + largest))
  say "  In all: $(hours "$seconds"), and $(gigabytes "$PEAK") at one time"
}

# A fault of the setup is no result, so what these trials print goes where `workbook accept` does not look.
try_everything() {
  local RESULTS=$RESULTS/.trial TEST=trial NAME=trial TAG=trial program
  local kept=${DATA_FROM:+$DIRECTORY/workbook-kit.$DATA_FROM}
  rm -rf -- "$RESULTS"
  mkdir -p "$RESULTS/logs" "$WORK/trial"
  TEST='the session' need_room $((PEAK - $(number_in "${kept:-$WORK}/data/.bytes")))
  for program in "${!CLIENTS_WITH[@]}"; do
    CLIENTS=${CLIENTS_WITH[$program]}
    case $program in
      fio)
        [[ -z ${CLIENTS_WITH[spare]-} ]] || ((CLIENTS > 1 || ${#HOSTS[@]} == 1)) || CLIENTS=2
        start_fio prepare "$RESULTS/fio.json" 0 0 "DIRECTORY=$WORK/trial" PROCESSES=1 FILES=1 "FILE_SIZE=$REQUEST" OFFSET=0
        finish_fio
        ;;
      ior | mdtest)
        start_mpi "$RESULTS/$program.txt" 1 sh -c "test -d $WORK/trial && command -v $program"
        finish "the search for $program and $DIRECTORY through ${MPI_COMMAND[0]}"
        ;;
      iperf3) run_iperf3 --time 1 ;;
    esac
  done
  rm -rf -- "$WORK/trial"
  ((FAILURES == 0)) || die "the clients are not ready, so no test was run"
  if [[ -n $kept ]] && ! $DRY_RUN; then mv -- "$kept/data" "$WORK/data" && rmdir -- "$kept"; fi
}

# --- A session, a test and a run

open_session() {
  if [[ -n $RESUME ]]; then
    WORK=$DIRECTORY/workbook-kit.$RESUME
    mkdir -p -- "$WORK" || die "cannot make a directory in $DIRECTORY"
    remove_all_but_data
  else
    WORK=$(mktemp -d -- "$DIRECTORY/workbook-kit.XXXXXXXX") || die "cannot make a directory in $DIRECTORY"
  fi
  readonly WORK SESSION=${WORK##*.}
  trap clean_up EXIT
  trap 'exit 130' INT TERM HUP
  chmod 755 "$WORK"
  RESULTS=$RESULTS/$SESSION
  mkdir -p "$RESULTS/logs" "$RESULTS/.done" || die "cannot write results to $RESULTS"
  setting >"$RESULTS/.setting"
  ulimit -n "$(ulimit -Hn)" 2>/dev/null || true # fio holds a connection to every client
  say "Session $SESSION works in $WORK"
}

remove_all_but_data() { find "$WORK" -mindepth 1 -maxdepth 1 ! -name data -exec rm -rf -- {} +; }

# The data set may have taken a day to write, so it outlasts a session that did not end well.
clean_up() {
  if ((${#BACKGROUND[@]})); then
    kill "${BACKGROUND[@]}" 2>/dev/null || true
    wait
  fi
  if [[ -d $WORK/data ]] && { $KEEP || ! $FINISHED; }; then
    remove_all_but_data
    say "The data set stays in $WORK until you remove it."
    say "Add --resume $SESSION to go on, or --data-from $SESSION to use it in a new session."
  else
    rm -rf -- "$WORK"
    $FINISHED || $DRY_RUN || ((FAILURES)) || say "Add --resume $SESSION to go on."
  fi
}

close_session() {
  say "Results are in $RESULTS"
  local failed
  failed=$(find "$RESULTS" -maxdepth 1 -name '*.failed' | wc -l) # those before a --resume too
  ((failed == 0)) || { say "$failed failed. Return these results too." && exit 1; }
  FINISHED=true
}

begin_test() {
  CLIENTS=$(clients_of "$TEST")
  RUNS=${RUNS_OF[$TEST]}
  label 0
  set_aside
}

# What a run printed before it was cut short goes to the logs, and a mark tells `workbook accept` of the second start.
set_aside() {
  local file
  for file in "$RESULTS/$NAME".*; do
    [[ -e $file && $file != *.resumed ]] || continue
    cat -- "$file" >>"$RESULTS/logs/$NAME.cut-short.stderr" && rm -- "$file"
    date >>"$RESULTS/$NAME.resumed"
  done
}

# The tool repeats $TAG in its output, so that a result says which test, inventory, scale and run it belongs to.
label() {
  TAG="kit+$TEST+$FINGERPRINT+scale-$SCALE+memory-$MEMORY+model-2+$SESSION+run-$1-of-$RUNS"
  NAME=$TEST.$1
}

# repeat COMMAND: every run of the test, each with an empty $SCRATCH. A run that ended, well or not, stands.
repeat() {
  local run
  for ((run = 1; run <= RUNS; run++)); do
    label "$run"
    [[ ! -e $RESULTS/.done/$NAME ]] || continue
    say "$TEST: run $run of $RUNS"
    set_aside
    SCRATCH=$WORK/$TAG
    mkdir "$SCRATCH"
    "$@"
    : >"$RESULTS/.done/$NAME"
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
  (($1 / 1024 < free)) || die "$TEST needs $(gigabytes "$1") free in $DIRECTORY"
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
  local -A heard=()
  finish fio
  while read -r host; do heard[$host]=1; done < <(grep -o '"hostname" : "[^"][^"]*' "$FIO_OUTPUT" | cut -d '"' -f 4)
  for host in "${FIO_HOSTS[@]}"; do
    [[ -n ${heard[$host]-} ]] || failed "fio has no result from $host"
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

# Each reader has its own files. So that they serve every read test, each runs as many readers as any needs.
count_data_readers() {
  for TEST in "${TESTS[@]}"; do
    [[ ${NEEDS_OF[$TEST]} =~ readers:([0-9]+):([0-9]+) ]] || continue
    CLIENTS=$(larger "$(clients_of "$TEST")" "${FEWEST_OF[$TEST]}")
    DATA_READERS=$(larger "$DATA_READERS" "$(per_client "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}")")
  done
}

data_per_client() {
  local share=$((DATA_LIMIT / $(larger "$CLIENTS" "$DATA_CLIENTS")))
  echo $((DATA_LIMIT && share < DATA_PER_CLIENT ? share : DATA_PER_CLIENT))
}

# Each pass makes every file longer, and is recorded. So an error costs one pass, and not the whole data set.
need_data_set() {
  local data=$WORK/data shape pass first written from to=0
  read -r DATA_FILES DATA_FILE_SIZE < <(files_for "$(divide_up "$(data_per_client)" "$DATA_READERS")" "$DATA_SHARD" 512)
  shape="$DATA_READERS $DATA_FILES $DATA_FILE_SIZE"
  if [[ -d $data && $(number_in "$data/.shape") != "$shape" ]]; then
    say "$TEST: the data set was sized for other clients, so it is written again"
    rm -rf -- "$data"
  fi
  mkdir -p "$data"
  echo "$shape" >"$data/.shape"
  for ((pass = 1; pass <= DATA_PASSES; pass++)); do
    from=$to to=$(($(divide_up $((DATA_FILE_SIZE * pass)) $((DATA_PASSES * REQUEST))) * REQUEST))
    first=$(number_in "$data/.pass-$pass")
    ((first < CLIENTS && from < to)) || continue
    say "$TEST: writing the data set, pass $pass of $DATA_PASSES"
    prepare "$first" 0 "DIRECTORY=$data" "PROCESSES=$DATA_READERS" "FILES=$DATA_FILES" "OFFSET=$from" "FILE_SIZE=$to"
    echo "$CLIENTS" >"$data/.pass-$pass"
    written=$(($(number_in "$data/.bytes") + (to - from) * DATA_FILES * DATA_READERS * (CLIENTS - first)))
    echo "$written" >"$data/.bytes"
  done
}

# --- IOR and mdtest

# start_mpi OUTPUT PROCESSES COMMAND...: that many on each client. All keep UTC, so that runs can be lined up.
start_mpi() {
  local host hosts=$RESULTS/logs/.hosts slots=:
  # Open MPI and MPICH spell a host's processes differently.
  [[ ! $("${MPI_COMMAND[0]}" --version 2>&1 </dev/null) =~ Open\ ?(MPI|RTE) ]] || slots=' slots='
  for host in "${HOSTS[@]:0:CLIENTS}"; do echo "${host%,*}$slots$2"; done >"$hosts"
  start "$1" "${MPI_COMMAND[@]}" -np $((CLIENTS * $2)) -hostfile "$hosts" env TZ=UTC "${@:3}"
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
