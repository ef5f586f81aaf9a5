# Put this file and stencil.c in a folder of their own, then: cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(stencil C)

find_package(MPI REQUIRED)
find_package(papitrace 0.1 REQUIRED)

add_executable(stencil stencil.c)
target_link_libraries(stencil PRIVATE MPI::MPI_C papitrace::papitrace)

if(TARGET papitrace::static)
  add_executable(stencil_static stencil.c)
  target_link_libraries(stencil_static PRIVATE MPI::MPI_C papitrace::static)
endif()
