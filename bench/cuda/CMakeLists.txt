function(add_cuda_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL
                 argmax.cu context.cu experts.cu gather.cu main.cu masked.cu measure.cu)
  target_link_libraries(${name} PRIVATE decodekit_bench CUDA::cublas)
  target_compile_options(${name} PRIVATE --extended-lambda)
endfunction()

add_cuda_benchmark(bench_cuda)

# The path that sm_80 takes, with neither clusters nor dependent launch, on any later GPU too.
add_cuda_benchmark(bench_compute_80)
set_target_properties(bench_compute_80 PROPERTIES CUDA_ARCHITECTURES 80-virtual)
# Spares an H100 the wait for the driver to compile the same code.
target_compile_options(bench_compute_80 PRIVATE -gencode=arch=compute_80,code=sm_90)
