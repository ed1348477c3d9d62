add_executable(bench_cpu EXCLUDE_FROM_ALL
               argmax.cpp context.cpp experts.cpp fill.cpp gather.cpp main.cpp masks.cpp
               published.cpp select.cpp)
target_link_libraries(bench_cpu PRIVATE decodekit_bench)
