# The compilers and standards of the project's own programs and of its PyTorch operators.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "decodekit needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}. Name another in the environment variable CXX.")
endif()

set(CMAKE_CXX_STANDARD 23)
# nvcc has no later one before CUDA 13.3.
set(CMAKE_CUDA_STANDARD 20)
foreach(language CXX CUDA)
  set(CMAKE_${language}_STANDARD_REQUIRED ON)
  set(CMAKE_${language}_EXTENSIONS OFF)
endforeach()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Sets CMAKE_CUDA_COMPILER if there is one. An nvcc that fails must not pass for a missing one, or
# a machine with a GPU would quietly get the CPU kernels alone. `opt_out` turns CUDA off.
macro(decodekit_find_cuda_compiler opt_out)
  include(CheckLanguage)
  check_language(CUDA)
  find_program(nvcc nvcc HINTS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
  if(nvcc AND NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)
    message(FATAL_ERROR "nvcc is there but cannot compile. Before CUDA 13.4 it refuses GCC 16 as "
                        "its host compiler: name an older g++ in the environment variable "
                        "CUDAHOSTCXX, or build without CUDA with ${opt_out}.")
  endif()
endmacro()
