# shellcheck shell=bash
# Shared by the scripts: installs missing packages, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${SCMSG_BUILD_DIR:-$root/build}

set -a
# shellcheck source=scripts/lib/mpi.env
source "$root/scripts/lib/mpi.env"
set +a

# Installs those of the named Debian packages that are missing, saying so first.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. The build needs: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

install_build_packages() {
  install_packages g++ cmake make ninja-build pkg-config openmpi-bin libopenmpi-dev \
    libboost-dev libboost-program-options-dev nlohmann-json3-dev libcppunit-dev
}

# Builds the named targets. Its output goes to standard error.
build_targets() {
  [[ -f $build/cmake_install.cmake ]] || cmake -S "$root" -B "$build" -G Ninja >&2
  cmake --build "$build" --parallel "$(nproc)" --target "$@" >&2
}
