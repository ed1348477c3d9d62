option(DECODEKIT_TEST_COMPUTE_80 "Also run the suite on code for compute_80, on any later GPU" OFF)

add_library(decodekit_user_kernels STATIC user_kernels.cu)
target_link_libraries(decodekit_user_kernels PUBLIC decodekit_test_backend CUDA::cudart_static)

decodekit_add_suite(decodekit_cuda_suite graphs.cpp processes.cpp streams.cpp with_cub.cpp)
target_link_libraries(decodekit_cuda_suite_tests PUBLIC decodekit_user_kernels)

function(add_engine name architectures)
  add_library(${name} MODULE engine.cu)
  target_link_libraries(${name} PRIVATE decodekit_test_backend)
  set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  target_compile_definitions(${name} PRIVATE
                             __CUDA_NO_HALF_OPERATORS__ __CUDA_NO_HALF_CONVERSIONS__
                             __CUDA_NO_HALF2_OPERATORS__ __CUDA_NO_BFLOAT16_OPERATORS__
                             __CUDA_NO_BFLOAT16_CONVERSIONS__ __CUDA_NO_BFLOAT162_OPERATORS__)
  # Without inlining, every template leaves a symbol that could collide with another library's.
  target_compile_options(${name} PRIVATE -Xcompiler=-fno-inline)
endfunction()

add_engine(engine_oldest 75)
add_engine(engine_native "${CMAKE_CUDA_ARCHITECTURES}")
# One spilled register costs a scan several percent, and nothing else would show it. The limits are
# tuned for sm_90 only, so elsewhere a spill must not fail the build.
if(CMAKE_CUDA_ARCHITECTURES STREQUAL 90)
  target_compile_options(engine_native PRIVATE -Xptxas=-warn-spills)
endif()

function(add_cuda_conformance target label)
  decodekit_add_conformance(${target} LABEL ${label} SOURCES backend.cu VARIANTS ${ARGN})
  target_link_libraries(${target} PRIVATE
                        decodekit_lanes_suite decodekit_cuda_suite decodekit_allocation_suite)
  add_dependencies(${target} engine_oldest engine_native)
endfunction()

# No result may depend on fast math, so the whole suite runs with it.
add_cuda_conformance(conformance_cuda cuda default graphs serial)
target_compile_options(conformance_cuda PRIVATE --use_fast_math)

if(DECODEKIT_TEST_COMPUTE_80)
  add_cuda_conformance(conformance_compute_80 cuda_compute_80 default)
  set_target_properties(conformance_compute_80 PROPERTIES CUDA_ARCHITECTURES 80-virtual)
  # Spares an H100 the wait for the driver to compile the same code.
  target_compile_options(conformance_compute_80 PRIVATE -gencode=arch=compute_80,code=sm_90)
endif()
