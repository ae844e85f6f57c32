# shellcheck shell=bash
# Sourced by the other scripts: paths, and the installation of what is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ISOCHRON_BUILD=${ISOCHRON_BUILD:-$root/build}
export ISOCHRON_LLVM=${ISOCHRON_LLVM:-/usr/lib/llvm-22}

die() {
  echo "error: $*" >&2
  exit 1
}

# require PACKAGE=EVIDENCE...: installs each Debian package whose evidence, a
# command or an absolute path, is missing.
require() {
  local entry evidence missing=() as_root=()
  for entry; do
    evidence=${entry#*=}
    [[ $evidence == /* && -e $evidence ]] || command -v "$evidence" >/dev/null ||
      missing+=("${entry%%=*}")
  done
  ((${#missing[@]})) || return 0

  local advice="install the equivalent of Debian's ${missing[*]}"
  advice+=" (ISOCHRON_LLVM names an LLVM 22 outside /usr/lib/llvm-22)"
  command -v apt-get >/dev/null || die "$advice"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, $advice"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get -qq update || echo "Using the old package lists" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null ||
    die "$advice"
}

require_toolchain() {
  require cmake=cmake ninja-build=ninja python3=python3 \
    "clang-22=$ISOCHRON_LLVM/bin/clang" \
    "lld-22=$ISOCHRON_LLVM/bin/ld.lld" \
    "llvm-22-dev=$ISOCHRON_LLVM/lib/cmake/llvm/LLVMConfig.cmake" \
    "llvm-22-tools=$ISOCHRON_LLVM/bin/FileCheck" \
    "libpolly-22-dev=$ISOCHRON_LLVM/include/polly/ScopInfo.h" \
    "libomp-22-dev=$ISOCHRON_LLVM/lib/libomp.so"
}

# The build tools and the browser that Isochron is tested with. A test whose
# program is missing is skipped.
require_test_programs() {
  require autoconf=autoconf ccache=ccache chromium=chromium distcc=distccd \
    git=git meson=meson
}

# configure CMAKE-OPTION...: an existing build keeps its other settings.
configure() {
  local first=()
  [[ -e $ISOCHRON_BUILD/build.ninja ]] || first=(-G Ninja
    -DCMAKE_C_COMPILER="$ISOCHRON_LLVM/bin/clang"
    -DCMAKE_CXX_COMPILER="$ISOCHRON_LLVM/bin/clang++"
    -DLLVM_DIR="$ISOCHRON_LLVM/lib/cmake/llvm"
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld
    -DCMAKE_MODULE_LINKER_FLAGS=-fuse-ld=lld
    -DISOCHRON_BUILD_TESTS=OFF)
  cmake -S "$root" -B "$ISOCHRON_BUILD" --log-level=WARNING "${first[@]}" "$@"
}

# The compilation database must hold the tests, for clang-tidy as well.
configure_with_tests() {
  require_toolchain
  require libgtest-dev=/usr/include/gtest/gtest.h
  configure -DISOCHRON_BUILD_TESTS=ON
}
