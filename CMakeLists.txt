cmake_minimum_required(VERSION 4.4)

include(cmake/version.cmake)
project(decodekit VERSION ${DECODEKIT_VERSION} LANGUAGES CXX
        DESCRIPTION "Header-only kernels for the decode step of a language model")

add_library(decodekit INTERFACE)
add_library(decodekit::decodekit ALIAS decodekit)
target_include_directories(decodekit INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# Engines include the headers from C++17 files, and Ascend's compiler takes nothing later.
target_compile_features(decodekit INTERFACE cxx_std_17)
include(cmake/metal.cmake)

option(DECODEKIT_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
if(DECODEKIT_INSTALL)
  include(cmake/install.cmake)
endif()

# A project that includes this one gets the target and nothing else.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(cmake/toolchain.cmake)
include(cmake/cuda.cmake)
include(cmake/programs.cmake)
include(cmake/metal_cpp.cmake)

option(BUILD_TESTING "Build the tests, which need Catch2 v3" ON)
if(BUILD_TESTING)
  enable_testing()
  include(cmake/catch2.cmake)
  add_subdirectory(test)
  add_subdirectory(test/ascend)
  add_subdirectory(test/metal)
  add_subdirectory(test/docs)
endif()
add_subdirectory(examples)
add_subdirectory(bench)
