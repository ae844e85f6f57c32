#!/bin/bash
# Checks each kernel's output on the GPU against plain clang's, and times it
# beside Isochron's CPU code. Usage: [ISOCHRON_DEVICE=emulator] run.sh [small]
set -u
cd "$(dirname "${BASH_SOURCE[0]}")" || exit 1
export ISOCHRON_DEVICE=${ISOCHRON_DEVICE:-cuda}
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT

seconds() { sed -n 's/^seconds //p' "$scratch/$1.log"; }

# agrees NAME COMMAND...
agrees() {
  "${@:2}" >"$scratch/$1" 2>"$scratch/$1.log" &&
    cmp -s "$scratch/plain" "$scratch/$1"
}

# verdict PROGRAM ARGUMENT...
verdict() {
  # The traced run also fills the driver's cache of compiled PTX.
  if ! { agrees plain "$1.plain" "${@:2}" &&
    ISOCHRON_DEVICE=none agrees cpu "$1.gpu" "${@:2}" &&
    ISOCHRON_TRACE=1 agrees traced "$1.gpu" "${@:2}" &&
    agrees gpu "$1.gpu" "${@:2}"; }; then
    echo "FAILED: the output differs, or the program failed"
    grep -h -m1 'isochron: error' "$scratch"/*.log >&2
  elif grep -m1 'isochron: cpu:' "$scratch/traced.log" >&2; then
    echo "FAILED: it fell back to the CPU"
  elif [[ $(grep -c 'isochron: launch' "$scratch/traced.log") -le 1 ]]; then
    echo "same; it has no kernel" # But for the one in start_up.c.
  elif [[ $ISOCHRON_DEVICE != cuda ]] ||
    ! command -v compute-sanitizer >/dev/null; then
    echo "same"
  else
    for tool in memcheck racecheck synccheck; do
      compute-sanitizer --tool $tool --error-exitcode 1 "$1.gpu" small \
        >"$scratch/sanitizer" 2>&1 && continue
      echo "FAILED: compute-sanitizer's $tool objects"
      return
    done
    echo "same; compute-sanitizer is clean"
  fi
}

status=0
row='%-22s %10s %10s %10s  %s\n'
# shellcheck disable=SC2059 # The format is ours.
printf "$row" kernel "clang s" "CPU s" "device s" output
for plain in kernels/*.plain; do
  program=${plain%.plain}
  for name in plain cpu traced gpu; do : >"$scratch/$name.log"; done
  result=$(verdict "$program" "$@")
  [[ $result == FAILED* ]] && status=1
  # shellcheck disable=SC2059
  printf "$row" "${program#*/}" "$(seconds plain)" "$(seconds cpu)" \
    "$(seconds gpu)" "$result"
done
./product "$@" || status=1
exit $status
