# Builds with conda-forge's compiler for glibc 2.28, and makes every program run on that C library.
# shellcheck shell=bash

# build_for_old_glibc FOLDER CONDA-PREFIX
build_for_old_glibc() {
    local conda=$2 target=x86_64-conda-linux-gnu
    local libraries=$conda/$target/sysroot/lib64 extra=$conda/for-papitrace tool
    mkdir -p "$extra"/{bin,include,lib}
    for tool in gcc g++; do
        # A program's RPATH serves its libraries too, so none comes from this machine. Libraries get
        # none, since the tests also load them into this machine's own programs.
        cat >"$extra/bin/$tool" <<END
#!/bin/sh
case " \$* " in *" -r "* | *" -shared "*) exec $conda/bin/$target-$tool "\$@" ;; esac
exec $conda/bin/$target-$tool "\$@" -Wl,--dynamic-linker=$libraries/ld-linux-x86-64.so.2 \\
    -Wl,--disable-new-dtags,-rpath,$libraries:$conda/lib,-rpath-link,$extra/lib
END
        chmod +x "$extra/bin/$tool"
    done

    # conda-forge has no OTF2. Debian's objects need nothing newer once they are linked again.
    ln -sfn /usr/include/otf2 "$extra/include/otf2"
    "$extra/bin/gcc" -shared -o "$extra/lib/libotf2.so" -Wl,--whole-archive \
        /usr/lib/x86_64-linux-gnu/libopen-trace-format2.a -Wl,--no-whole-archive -lm

    build_in "$1" --enable-werror --without-mpi --without-python --without-libdw FC=no \
        --with-papi="$conda" --with-otf2="$extra" CC="$extra/bin/gcc" CXX="$extra/bin/g++" \
        PKG_CONFIG=false
}
