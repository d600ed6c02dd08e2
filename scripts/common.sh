# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing on Debian or Ubuntu, and runs CMake.
#
# BUILD_DIR moves the build folder, and JOBS sets the number of parallel jobs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build_dir=${BUILD_DIR:-$root/build/scripts}
jobs=${JOBS:-$(nproc)}

# PACKAGE:COMMAND is not needed if that command came from somewhere else.
demo_packages=(
    g++:c++ cmake:cmake ninja-build:ninja
    ocl-icd-opencl-dev opencl-headers opencl-clhpp-headers pocl-opencl-icd
    libfmt-dev nlohmann-json3-dev libxxhash-dev libpng-dev libjpeg-dev libstb-dev
    libexif-dev libzip-dev
)

is_present() {
    local package=${1%%:*} command=${1#*:}
    if [[ $1 == *:* ]] && command -v "$command" >/dev/null; then return; fi
    [[ $(dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null) == *"ok installed"* ]]
}

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o Acquire::Retries=0 -o Acquire::http::Timeout=15 "$@" >&2
}

update_package_lists() {
    [[ -n ${has_package_lists-} ]] || apt_get update || true
    has_package_lists=1
}

is_available() {
    [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) == *"Candidate: "[0-9]* ]]
}

# Failing to install only warns: the package may be optional or have come another way, and CMake
# names whatever it really lacks.
install_missing() {
    local entry missing=()
    for entry; do is_present "$entry" || missing+=("${entry%%:*}"); done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing ${missing[*]}" >&2
    update_package_lists
    apt_get install --yes --no-install-recommends "${missing[@]}" ||
        echo "Could not install ${missing[*]}; trying to go on without." >&2
}

# Apart from the rest, which apt would not install either if these were not to be had. Without them
# there is no kernel analyser, and only launches with declared access are divided.
# It takes a version that is installed, or else the newest that can be.
install_for_analyser() {
    local version versions=(19 18 17 16)
    for version in "${versions[@]}"; do
        if is_present "llvm-$version-dev" && is_present "libclang-$version-dev"; then
            versions=("$version")
            break
        fi
    done
    ((${#versions[@]} == 1)) || update_package_lists
    for version in "${versions[@]}"; do
        ((${#versions[@]} == 1)) || is_available "libclang-$version-dev" || continue
        install_missing "llvm-$version-dev" "libclang-$version-dev" "libclang-cpp$version"
        return
    done
    echo "This system has no LLVM from 16 to 19; going on without the kernel analyser." >&2
}

# Installs Boost's headers unless the given one is there. Debian 12's default, 1.74, lacks
# Boost.PFR and Boost.Describe.
install_boost_for() {
    [[ ! -e /usr/include/boost/$1 ]] || return 0
    install_missing "$(grep --quiet bookworm /etc/os-release && echo libboost1.81-dev || echo libboost-dev)"
}

install_for_demo() {
    install_missing "${demo_packages[@]}"
    install_boost_for version.hpp
    install_for_analyser
}

install_for_everything() {
    install_missing "${demo_packages[@]}" libcli11-dev libgtest-dev libgmock-dev
    install_missing libopenmpi-dev:mpicxx openmpi-bin:mpirun
    install_boost_for describe.hpp
    install_for_analyser
}

# Oclgrind is a second OpenCL vendor. The others are for the tests of packaging, and of a locale
# with decimal commas, and then for those of the platform.
install_for_tests() {
    install_for_everything
    install_missing oclgrind:oclgrind git:git pkg-config:pkg-config locales-all
    install_missing python3-pyopencl python3-mako mono-mcs:mcs iproute2:ip procps:pkill
}

# The arguments go to CMake.
configure() {
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$root" -B "$build_dir" \
        --log-level=WARNING -DYOKE_BUILD_TOOLS=ON -DYOKE_BUILD_EXAMPLES=ON "$@"
}

build() {
    cmake --build "$build_dir" --parallel "$jobs" --target "$@"
}
