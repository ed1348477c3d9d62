# What an engine's own build asks of the headers. Each check is a compile that must pass cleanly.
set(include ${PROJECT_SOURCE_DIR}/include)
set(strict -Wall -Wextra -Wconversion -Wshadow -Werror -fno-exceptions -fno-rtti -I${include})

# Metal's and Ascend's headers need their SDKs, and are checked with those backends.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${include}/*.hpp)
list(FILTER headers EXCLUDE REGEX "/include/decodekit/(backend/)?(ascend|metal)")
foreach(header IN LISTS headers)
  cmake_path(RELATIVE_PATH header BASE_DIRECTORY ${include} OUTPUT_VARIABLE name)
  add_labelled_test(headers "${name} compiles alone" ${CMAKE_CXX_COMPILER} -std=c++17 ${strict}
                    -fsyntax-only -include ${header} -x c++ /dev/null)
endforeach()

find_program(DECODEKIT_GXX g++)
find_program(DECODEKIT_CLANGXX NAMES clang++-22 clang++)
foreach(compiler IN ITEMS ${DECODEKIT_GXX} ${DECODEKIT_CLANGXX})
  cmake_path(GET compiler FILENAME name)
  foreach(standard 17 20 23)
    if(compiler)
      add_labelled_test(headers "every CPU call compiles with ${name} as C++${standard}"
                        ${compiler} -std=c++${standard} ${strict} -fsyntax-only
                        ${CMAKE_CURRENT_SOURCE_DIR}/every_call.cpp)
    endif()
  endforeach()
endforeach()

# g++ quietly splits a vector operation that it cannot map, which costs up to 50 times the time.
# Only SSE2 has reason to.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(name "no AVX2 or AVX-512 kernel works lane by lane")
  add_labelled_test(headers "${name}" ${CMAKE_CXX_COMPILER} -O1 -Wvector-operation-performance
                    -I${include} -S ${CMAKE_CURRENT_SOURCE_DIR}/every_call.cpp -o /dev/null)
  set_tests_properties("headers: ${name}" PROPERTIES FAIL_REGULAR_EXPRESSION run_avx)
endif()

# Not built with the rest: this puts the file in the compilation database, for the linter.
add_library(every_cpu_call OBJECT EXCLUDE_FROM_ALL every_call.cpp)
target_link_libraries(every_cpu_call PRIVATE decodekit::decodekit decodekit_warnings)

if(NOT DECODEKIT_HAS_CUDA)
  return()
endif()

file(GLOB_RECURSE cuda_headers CONFIGURE_DEPENDS ${include}/*.cuh)
foreach(header IN LISTS cuda_headers)
  cmake_path(RELATIVE_PATH header BASE_DIRECTORY ${include} OUTPUT_VARIABLE name)
  add_labelled_test(headers "${name} compiles alone" ${CMAKE_CUDA_COMPILER} -std=c++17 -arch=sm_90
                    -I${include} --Werror=all-warnings --ptx -include ${header}
                    -x cu /dev/null -o /dev/null)
endforeach()

add_labelled_test(headers "a launcher compiles with nvcc as C++17" ${CMAKE_CUDA_COMPILER} -std=c++17
                  -arch=sm_90 -I${include} --Werror=all-warnings --ptx
                  ${CMAKE_CURRENT_SOURCE_DIR}/relocatable_other.cu -o /dev/null)

# Two files instantiate the same kernels, with relocatable device code.
add_executable(relocatable relocatable_main.cu relocatable_other.cu)
target_link_libraries(relocatable PRIVATE decodekit_example)
target_compile_options(relocatable PRIVATE -Xcompiler=-fno-exceptions -Xcompiler=-fno-rtti)
set_target_properties(relocatable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
add_labelled_test(cuda "two files with relocatable device code" relocatable)
set_tests_properties("cuda: two files with relocatable device code" PROPERTIES SKIP_RETURN_CODE 77)

add_executable(with_nvrtc with_nvrtc.cpp)
target_link_libraries(with_nvrtc PRIVATE decodekit_warnings CUDA::nvrtc)
list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_include)
add_labelled_test(headers "the warp and block functions compile under NVRTC" with_nvrtc -std=c++17
                  -arch=sm_90 -I${include} -I${toolkit_include} -I${toolkit_include}/cccl)
