add_library(decodekit_bench STATIC common/cases.cpp common/descriptions.cpp common/options.cpp
                                   common/report.cpp)
target_include_directories(decodekit_bench PUBLIC .)
target_link_libraries(decodekit_bench PUBLIC decodekit_example)

if(DECODEKIT_HAS_CUDA)
  add_subdirectory(cuda)
endif()
add_subdirectory(cpu)
add_subdirectory(ascend)
add_subdirectory(metal)
