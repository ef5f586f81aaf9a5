# Cross-builds for AArch64 and runs the result under qemu-user. Debian's arm64 packages are only
# unpacked into a folder, so the machine keeps its one architecture.
# shellcheck shell=bash

SYSROOT=$PWD/build/arm64/root
ARM64_PACKAGES=(libc6-dev libstdc++6 libgomp1 libgfortran5 libpapi-dev libpfm4-dev
    libopen-trace-format2-dev libdw-dev check)

unpack_sysroot() {
    local state=${SYSROOT%/*} package
    mkdir -p "$state"/{lists,archives}/partial
    : >"$state/status"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
        -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
    "${apt[@]}" update
    "${apt[@]}" install --download-only --yes --no-install-recommends "${ARM64_PACKAGES[@]}"
    for package in "$state"/archives/*.deb; do
        dpkg-deb --extract "$package" "$SYSROOT.part"
    done
    mv "$SYSROOT.part" "$SYSROOT"
}

build_for_aarch64() {
    install_packages {g++,gfortran}-aarch64-linux-gnu qemu-user
    [ -d "$SYSROOT" ] || unpack_sysroot
    build_in "$1" --enable-werror --host=aarch64-linux-gnu --without-mpi --without-python \
        EMULATOR="qemu-aarch64 -L $SYSROOT" \
        CC="aarch64-linux-gnu-gcc --sysroot=$SYSROOT" \
        CXX="aarch64-linux-gnu-g++ --sysroot=$SYSROOT" \
        FC="aarch64-linux-gnu-gfortran --sysroot=$SYSROOT" \
        PKG_CONFIG=pkg-config PKG_CONFIG_LIBDIR="$SYSROOT/usr/lib/aarch64-linux-gnu/pkgconfig"
}
