# How the project's own tests, examples and benchmark are compiled. None of it reaches a user.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_library(decodekit_warnings INTERFACE)
set(warnings -Wall -Wextra -Wconversion -Wshadow)
list(TRANSFORM warnings PREPEND -Xcompiler= OUTPUT_VARIABLE nvcc_warnings)
target_compile_options(decodekit_warnings INTERFACE
                       "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:${warnings}>"
                       "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${nvcc_warnings}>")
