# The compiler of the packages: GCC with the headers and libraries of glibc 2.28.
# scripts/package installs it into .deps/toolchain.
get_filename_component(IBCCSWEEP_TOOLCHAIN ${CMAKE_CURRENT_LIST_DIR}/../.deps/toolchain REALPATH)
set(CMAKE_C_COMPILER ${IBCCSWEEP_TOOLCHAIN}/bin/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${IBCCSWEEP_TOOLCHAIN}/bin/x86_64-conda-linux-gnu-g++)

# Debian's headers are searched last, so they supply only the libraries that the toolchain lacks.
set(CMAKE_CXX_FLAGS_INIT "-isystem ${IBCCSWEEP_TOOLCHAIN}/include -idirafter /usr/include")
string(APPEND CMAKE_CXX_FLAGS_INIT " -fPIE -fstack-protector-strong -ffunction-sections -fdata-sections")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-pie -static-libstdc++ -static-libgcc -Wl,--gc-sections,--as-needed,-z,relro")
