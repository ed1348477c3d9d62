# The PyTorch operators. pip runs this file through scikit-build-core; see pyproject.toml.
cmake_minimum_required(VERSION 4.4)
project(decodekit_pytorch LANGUAGES CXX)

set(DECODEKIT_CUDA AUTO CACHE STRING "Build the CUDA kernels: ON, OFF or AUTO")
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
include("${root}/cmake/toolchain.cmake")

# PyTorch's own CMake package would want a CUDA toolkit even for the CPU kernels.
find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
  OUTPUT_VARIABLE torch_root OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_library(TORCH_CPU_LIBRARY torch_cpu PATHS "${torch_root}/lib" NO_DEFAULT_PATH NO_CACHE REQUIRED)
find_library(TORCH_CUDA_LIBRARY torch_cuda PATHS "${torch_root}/lib" NO_DEFAULT_PATH NO_CACHE)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

add_library(arguments STATIC csrc/call.cpp csrc/fill_value.cpp csrc/masked_rows.cpp
                             csrc/operand.cpp csrc/rows.cpp)
target_include_directories(arguments PUBLIC csrc "${root}/include")
target_include_directories(arguments SYSTEM PUBLIC "${torch_root}/include")
# Only the stable ABI of PyTorch 2.10, so that one build serves every version from there on.
target_compile_definitions(arguments PUBLIC TORCH_TARGET_VERSION=0x020a000000000000)
target_link_libraries(arguments PUBLIC "${TORCH_CPU_LIBRARY}")

# One library per device, so that a CUDA build also loads into a PyTorch without CUDA.
function(add_operators name source)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE arguments ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".so")
  install(TARGETS ${name} LIBRARY DESTINATION decodekit/lib)
endfunction()

add_operators(cpu_operators csrc/cpu.cpp)
install(DIRECTORY "${root}/include" DESTINATION decodekit)

if(DECODEKIT_CUDA AND TORCH_CUDA_LIBRARY)
  decodekit_find_cuda_compiler(DECODEKIT_CUDA=OFF)
endif()
if(NOT DECODEKIT_CUDA OR (DECODEKIT_CUDA STREQUAL "AUTO" AND NOT CMAKE_CUDA_COMPILER))
  message(STATUS "decodekit: building the CPU kernels only")
  return()
endif()
if(NOT TORCH_CUDA_LIBRARY)
  message(FATAL_ERROR "DECODEKIT_CUDA is on, but the PyTorch in ${torch_root} has no CUDA support")
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(choose_architectures TRUE)
endif()
enable_language(CUDA)
if(choose_architectures)
  if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
    set(architectures ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
  elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
    set(architectures 75-real 80-real 90)
  else()
    set(architectures 75-real 80-real 90 100-real 120)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures" FORCE)
endif()
message(STATUS "decodekit: building the CUDA kernels for ${CMAKE_CUDA_ARCHITECTURES}")

add_operators(cuda_operators csrc/cuda.cu "${TORCH_CUDA_LIBRARY}")
target_compile_definitions(cuda_operators PRIVATE USE_CUDA)
target_compile_options(cuda_operators PRIVATE --threads=0)
