if(NOT TARGET decodekit_metal_runtime)
  return()
endif()

add_executable(bench_metal main.cpp)
target_link_libraries(bench_metal PRIVATE decodekit_bench decodekit_metal_runtime)
if(NOT APPLE)
  # The stand-in gives no timings, so optimising would gain nothing.
  target_compile_options(bench_metal PRIVATE -O0)
endif()
add_test(NAME "metal: the benchmark runs" COMMAND bench_metal --try)
set_tests_properties("metal: the benchmark runs" PROPERTIES LABELS metal SKIP_RETURN_CODE 77)
