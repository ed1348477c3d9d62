# Enables CUDA where there is a compiler for it, and sets:
#   DECODEKIT_HAS_CUDA   whether .cu files can be built
#   DECODEKIT_HAS_GPU    whether this machine can also run them
option(DECODEKIT_USE_CUDA "Build the CUDA programs if there is a CUDA compiler" ON)
set(DECODEKIT_HAS_CUDA OFF)
set(DECODEKIT_HAS_GPU OFF)
if(NOT DECODEKIT_USE_CUDA)
  return()
endif()

decodekit_find_cuda_compiler(-DDECODEKIT_USE_CUDA=OFF)
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

# Enabling the language fills in a default, so the user's choice has to be looked for first.
set(chosen_architectures ${CMAKE_CUDA_ARCHITECTURES} $ENV{CUDAARCHS})
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(DECODEKIT_HAS_CUDA ON)

set(default_architectures 90)
if(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^[0-9]")
  set(DECODEKIT_HAS_GPU ON)
  set(default_architectures native)
endif()
if(NOT chosen_architectures)
  set(CMAKE_CUDA_ARCHITECTURES ${default_architectures} CACHE STRING "CUDA architectures" FORCE)
endif()
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")
