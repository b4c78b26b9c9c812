# Sets $python to an interpreter that can run the program $1. Further arguments are more to try.
find_python() {
  program=$1
  shift
  for python in "${GRADER_PYTHON:-}" "$@" python3 python3.13 python3.12 python3.11 python; do
    "$python" -I -B "$program" probe </dev/null >/dev/null 2>&1 && return 0
  done
  return 1
}
