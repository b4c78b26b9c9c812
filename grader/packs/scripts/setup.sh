#!/bin/bash
# Gradescope runs this once, with a network. It installs only what the image lacks.

<% include "find_python.sh" %>

here=$(dirname "$0")
for root in "$here/.." "$here" "$PWD" /autograder; do
  [ -f "$root/source/grader.bin" ] && break
done
cd "$root" || exit 1
export DEBIAN_FRONTEND=noninteractive

# The image is built from a copy of this pack, which would be there for any user to read.
if [ "$PWD" = /autograder ] && [ -f /tmp/autograder.zip ]; then
  chmod 600 /tmp/autograder.zip
fi

pip_install() {
  python3 -m pip --version >/dev/null 2>&1 || { apt-get update -qq && apt-get install -y -qq python3-pip; }
  python3 -m pip install --quiet --upgrade --only-binary=:all: "$@"
}

# Whether the pack can run, if need be with a build of msgspec that it does not carry.
ready() {
  find_python source/grader.bin python/*/bin/python3 && return 0
  for python in python/*/bin/python3 python3 python3.13 python3.12 python3.11; do
    version=$("$python" -I -c 'import sys; assert sys.version_info >= (3, 11); print("3.%d" % sys.version_info[1])' 2>/dev/null) &&
      pip_install --target source/libraries --python-version "$version" '<<< msgspec >>>' &&
      find_python source/grader.bin python/*/bin/python3 && return 0
  done
  return 1
}

# Beside the system's python3, which Gradescope's own harness needs as it is.
from_uv() {
  pip_install --target source/uv uv &&
    UV_PYTHON_INSTALL_DIR=$PWD/python source/uv/bin/uv python install 3.12
}

# Second, because Ubuntu 22.04 has only a release candidate of 3.11.
from_apt() {
  apt-get update -qq
  for package in python3.12 python3.13 python3.11; do
    apt-get install -y -qq "$package" && return 0
  done
  return 1
}

# For the students' code.
add_library() {
  pip_install --python-version "$("$python" -c 'import sys; print("3.%d" % sys.version_info[1])')" \
    --target "$("$python" -c 'import site; print(site.getsitepackages()[0])')" "$@"
}

if ! { ready || { from_uv && ready; } || { from_apt && ready; }; }; then
  echo "No Python 3.11 or later could be installed. Choose a newer base image." >&2
  exit 1
fi
echo "The grader runs on $("$python" --version) ($python)."

# add_library numpy
