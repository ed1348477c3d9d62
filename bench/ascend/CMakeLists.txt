include(${PROJECT_SOURCE_DIR}/cmake/ascend.cmake)
if(NOT DECODEKIT_ASCEND_TARGET)
  return()
endif()

add_executable(ascend_bench)
decodekit_add_ascend_source(ascend_bench bench.cpp)
# Last, because the linker takes from an archive only what is missing by then.
target_link_libraries(ascend_bench PRIVATE decodekit_bench)
