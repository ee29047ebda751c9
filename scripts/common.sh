# shellcheck shell=bash
# Shared by the scripts in this folder, which it moves to the top of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

# Debian 12 and Ubuntu 24.04 give these the same names.
build_packages=(
  g++ cmake ninja-build pkg-config
  openmpi-bin libopenmpi-dev libhdf5-openmpi-dev
  ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
  libginac-dev libyaml-cpp-dev libmuparser-dev libfmt-dev libcli11-dev nlohmann-json3-dev
  libpng-dev libxxhash-dev libtbb-dev libfftw3-dev
  libtiff-dev zlib1g-dev libtinyobjloader-dev
  python3-dev python3-venv
)
# shellcheck disable=SC2034
test_packages=(
  "${build_packages[@]}"
  libgtest-dev libgmock-dev librapidcheck-dev oclgrind iproute2
  python3-pytest python3-pytest-xdist python3-h5py python3-numpy python3-yaml
  python3-pil python3-xxhash python3-matplotlib pybind11-dev python3-mpi4py
)

# The distribution's Python is the one that sees the packages above.
python=${PYTHON:-/usr/bin/python3}

say() { printf '==> %s\n' "$*"; }

fail() {
  printf '%s: %s\n' "$0" "$*" >&2
  exit 1
}

install_missing() {
  if ! command -v apt-get >/dev/null; then
    say "No apt-get here, so nothing is installed. docs/install.md lists what is needed."
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -x installed >/dev/null || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      fail "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  # One broken third-party source fails the update but not the installation.
  "${as_root[@]}" apt-get update -qq || say "Some package lists could not be updated."
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" ||
    fail "the installation failed. See apt-get's message above, or docs/install.md."
}

# configure FOLDER [CMAKE OPTION]...
configure() {
  local folder=$1 generator=()
  shift
  if [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING --no-warn-unused-cli \
    -DPython_EXECUTABLE="$python" "$@"
}

# build TARGET
build() {
  # A compiler takes up to a gigabyte.
  local jobs
  jobs=$(awk -v cores="$(nproc)" \
    '/^MemAvailable/ { n = int($2 / 1e6); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo)
  say "Building in build/ with $jobs jobs"
  cmake --build build --parallel "$jobs" --target "$1"
}

allow_mpi_as_root() {
  if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
}
