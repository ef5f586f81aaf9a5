# Shared by the scripts in this folder, which start in the top of the source tree.
# shellcheck shell=bash

# shellcheck disable=SC2034 # the scripts use it
BUILD_PACKAGES=(
    gcc g++ gfortran make autoconf automake libtool pkg-config python3 libpapi-dev libpfm4-dev
    libopen-trace-format2-dev otf2-tools libopenmpi-dev openmpi-bin libdw-dev
)
# shellcheck disable=SC2034
TEST_PACKAGES=(check python3-otf2 python3-pytest python3-pytest-xdist libmpich-dev mpich hpcc vite
    python3-dev python3-mpi4py python3-venv eztrace uftrace chromium chromium-driver python3-selenium
    otf2-tools gfortran libdw-dev clang libomp-dev strace cmake environment-modules man-db git abigail-tools
    libtrilinos-kokkos-dev python3-pandas libmicrohttpd-dev)
JOBS=$(nproc)

# Installs those of the named Debian packages that are missing, if this user may. Otherwise it only
# names them: conda or a site's modules may serve, and configure and the tests look for themselves.
install_packages() {
    command -v dpkg-query >/dev/null || return 0
    local missing=() package
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" -eq 0 ] || as_root=(sudo "${as_root[@]}")
    if [ "$(id -u)" -ne 0 ] && ! may_use_sudo; then
        echo "Going on without root, and so without Debian's ${missing[*]}" >&2
        return
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# What package.json lists: the checks for the viewer's script, and two importers for the tests.
install_node_modules() {
    [ package-lock.json -nt node_modules/.package-lock.json ] || return 0
    command -v npm >/dev/null || install_packages npm
    npm ci --ignore-scripts --no-audit --no-fund --loglevel error >/dev/null
}

# A password is asked for only of those who are meant to have one. A cluster reports other attempts.
may_use_sudo() {
    command -v sudo >/dev/null && id -nG | grep -qwE 'sudo|wheel|admin' && sudo true
}

# setting_of FOLDER VARIABLE: what configure has found.
setting_of() {
    sed -n "s/^$2 = //p" "$1/Makefile"
}

is_configured_with_mpi() {
    [ -f "$1/Makefile" ] && [ -n "$(setting_of "$1" MPICC)" ]
}

# prepare_build FOLDER [CONFIGURE OPTION...]: installs the packages for building only if configure
# fails without them, or finds no MPI.
prepare_build() {
    is_configured_with_mpi "$1" ||
        { configure_in "$@" && is_configured_with_mpi "$1"; } >/dev/null 2>&1 ||
        install_packages "${BUILD_PACKAGES[@]}"
}

# configure_in FOLDER [CONFIGURE OPTION...]
configure_in() {
    local folder=$1 source=$PWD
    shift
    # Removing the build-* folders takes configure's helpers with them.
    if [ ! -x configure ] || [ ! -d build-aux ]; then
        autoreconf --install 2>&1 | { grep -v -e installing -e ^libtoolize || :; } || return
    fi
    mkdir -p "$folder"
    (cd "$folder" && "$source/configure" --quiet "$@")
}

# build_in FOLDER [CONFIGURE OPTION...]
build_in() {
    echo "Building in $1"
    configure_in "$@"
    make -s -j"$JOBS" -C "$1" >/dev/null
}

# Lets mpiexec run more ranks than cores, on shared memory, and as root in a container.
allow_small_machine() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
}

passed=0 failed=0 skipped=0 failed_in=()

# The last number in a log that stands before this word, or 0.
counted() {
    { echo 0; grep -Eo "[0-9]+ $1" "$2" || :; } | tail -n 1 | cut -d ' ' -f 1
}

# check_in FOLDER [SCENARIOS]: runs make check, under CHECK_UNDER if that names a command, and adds
# up the tests inside its logs.
check_in() {
    local units=$1/tests/units.log scenarios=$1/tests/run-scenarios.log status=0
    rm -f "$units" "$scenarios"
    ${CHECK_UNDER:-} make -s -j"$JOBS" -C "$1" check SCENARIOS="${2:-}" || status=$?

    local checks=0 failures=0 errors=0
    read -r checks failures errors < <(
        grep -s Checks: "$units" |
            sed -n 's/.*Checks: \(.*\), Failures: \(.*\), Errors: \(.*\)/\1 \2 \3/p'
    ) || :
    local broken=$((failures + errors))
    local examples
    examples=$(cat "$1"/examples/*.trs 2>/dev/null | grep -c '^:test-result: PASS' || :)
    passed=$((passed + checks - broken + examples + $(counted passed "$scenarios")))
    skipped=$((skipped + $(counted skipped "$scenarios")))
    broken=$((broken + $(counted failed "$scenarios") + $(counted error "$scenarios")))
    failed=$((failed + (status != 0 && broken == 0 ? 1 : broken)))
    grep ^SKIPPED "$scenarios" || :
    local reason
    while read -r reason; do
        skip "${reason#skipped: }"
    done < <(grep -h '^skipped: ' "$scenarios" "$1"/examples/*.log 2>/dev/null | sort -u)
    [ -f "$units" ] || skip "the unit tests need Check"
    [ $status -eq 0 ] || cat "$1/test-suite.log" || :
    [ $status -eq 0 ] || failed_in+=("$1" "$(grep -E '^(FAILED|ERROR)' "$scenarios" || :)")
}

# count_as_test LOG COMMAND...
count_as_test() {
    if "${@:2}" >"$1" 2>&1; then
        passed=$((passed + 1))
    else
        tail -n 60 "$1"
        failed=$((failed + 1)) failed_in+=("$1")
    fi
}

skip() {
    echo "SKIPPED $1"
    skipped=$((skipped + 1))
}

report_totals() {
    [ $failed -eq 0 ] || printf '%s\n' "Failures in:" "${failed_in[@]}"
    echo "$passed passed, $failed failed, $skipped skipped"
    [ $failed -eq 0 ]
}
