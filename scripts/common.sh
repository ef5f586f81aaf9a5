# Shared by the scripts in this folder, which start in the top of the source tree.
# shellcheck shell=bash

# shellcheck disable=SC2034 # the scripts use it
BUILD_PACKAGES=(
    gcc g++ gfortran make autoconf automake libtool pkg-config python3 libpapi-dev libpfm4-dev
    libopen-trace-format2-dev otf2-tools libopenmpi-dev openmpi-bin
)
JOBS=$(nproc)

# Installs those of the named Debian packages that are missing.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so make sure that you have the likes of: $*" >&2
        return
    fi
    local missing=() package
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if [ "$(id -u)" -ne 0 ]; then
        command -v sudo >/dev/null || {
            echo "Ask your administrator to install: ${missing[*]}" >&2
            return 1
        }
        as_root=(sudo "${as_root[@]}")
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build_in FOLDER [CONFIGURE OPTION...]
build_in() {
    local folder=$1 source=$PWD
    shift
    echo "Building in $folder"
    [ -x configure ] || autoreconf --install 2>&1 | { grep -v -e installing -e ^libtoolize || :; }
    mkdir -p "$folder"
    (cd "$folder" && "$source/configure" --quiet "$@" && make -s -j"$JOBS" >/dev/null)
}

# Lets mpiexec run more ranks than cores, on shared memory, and as root in a container.
allow_small_machine() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
}
