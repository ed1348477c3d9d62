# The engine is not instrumented, because it moves between stacks behind the sanitizer's back.
add_library(decodekit_lockstep STATIC fibre.cpp lockstep.cpp)
target_link_libraries(decodekit_lockstep PUBLIC decodekit_test_backend)

add_library(decodekit_sanitizers INTERFACE)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(decodekit_sanitizers INTERFACE ${sanitizers} ${unguarded_stack} -O1 -g1
                       $<$<CXX_COMPILER_ID:GNU>:-fsanitize=bounds-strict>)
target_link_options(decodekit_sanitizers INTERFACE ${sanitizers})

decodekit_add_conformance(conformance_emulator LABEL emulator
                          SOURCES backend.cpp batches.cpp device.cpp planted_mistakes.cpp
                          VARIANTS clusters small_clusters scratch one_processor)
target_link_libraries(conformance_emulator
                      PRIVATE decodekit_lanes_suite decodekit_lockstep decodekit_sanitizers)
