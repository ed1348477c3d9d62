set(DECODEKIT_TEST_TILES_PER_JOB 1 CACHE STRING
    "For how many of the three test tiles each kernel is compiled: 1, or 3 for a slow build")

# nvcc optimises device code regardless. Doing so for the host's would take a quarter of its time.
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)

# What a backend's own file needs: the interface, and memory for those that run on the host.
add_library(decodekit_test_backend STATIC harness/host_backend.cpp)
target_include_directories(decodekit_test_backend PUBLIC .)
target_compile_definitions(decodekit_test_backend
                           PUBLIC DECODEKIT_TEST_TILES_PER_JOB=${DECODEKIT_TEST_TILES_PER_JOB})
target_link_libraries(decodekit_test_backend
                      PUBLIC decodekit::decodekit decodekit_warnings ${CMAKE_DL_LIBS})

add_library(decodekit_test_harness STATIC
            harness/arguments.cpp harness/buffer.cpp harness/numbers.cpp
            harness/oracle_experts.cpp harness/oracle_logits.cpp harness/random.cpp
            harness/run_experts.cpp harness/run_logits.cpp harness/trial.cpp)
target_link_libraries(decodekit_test_harness PUBLIC decodekit_test_backend Catch2::Catch2WithMain)
target_compile_options(decodekit_test_harness PRIVATE -O1)

# Guard zones around a lane's variables would take a third of an emulated suite's time, to compile
# and to run. Indices into its arrays are checked against their bounds instead.
set(unguarded_stack
    $<$<CXX_COMPILER_ID:GNU>:--param=asan-stack=0$<SEMICOLON>-fno-sanitize-address-use-after-scope>)

# A command as a test. Its name starts with its label.
function(add_labelled_test label name)
  add_test(NAME "${label}: ${name}" COMMAND ${ARGN})
  set_tests_properties("${label}: ${name}" PROPERTIES LABELS ${label})
endfunction()

function(add_skipped_test label name reason)
  add_labelled_test(${label} "${name}" ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties("${label}: ${name}" PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

# Tests that are compiled once and linked into several programs. They only describe cases, so
# optimising them would take longer than running them.
function(decodekit_add_suite name)
  add_library(${name}_tests STATIC ${ARGN})
  target_link_libraries(${name}_tests PUBLIC decodekit_test_harness)
  target_compile_options(${name}_tests PRIVATE -O0)
  if(name STREQUAL decodekit_conformance_suite)
    target_precompile_headers(${name}_tests PRIVATE harness/examples.hpp <decodekit/ops/all.hpp>)
  else()
    target_precompile_headers(${name}_tests REUSE_FROM decodekit_conformance_suite_tests)
  endif()
  # An archive is linked after a program's own files, so their inline functions are the ones kept.
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,${name}_tests>)
endfunction()

# decodekit_add_conformance(<target> LABEL <label> SOURCES <files...> [VARIANTS <names...>])
#
# A program that runs the conformance suite on the backend that the sources define. CTest runs
# every test once per variant, which is passed to make_backend().
function(decodekit_add_conformance target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LABEL "SOURCES;VARIANTS")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE decodekit_conformance_suite)
  if(NOT arg_VARIANTS)
    set(arg_VARIANTS default)
  endif()
  foreach(variant IN LISTS arg_VARIANTS)
    catch_discover_tests(${target} TEST_PREFIX "${arg_LABEL}/${variant}: "
                         EXTRA_ARGS --name ${variant}
                         PROPERTIES LABELS ${arg_LABEL} SKIP_RETURN_CODE 4
                                    ENVIRONMENT DECODEKIT_TEST_VARIANT=${variant})
  endforeach()
endfunction()

decodekit_add_suite(decodekit_conformance_suite
                    conformance/argmax.cpp conformance/faults.cpp conformance/gather_rows.cpp
                    conformance/huge_views.cpp conformance/invalid_sizes.cpp
                    conformance/invalid_views.cpp conformance/large_batches.cpp
                    conformance/masked_fill.cpp conformance/routing.cpp conformance/row_maps.cpp
                    conformance/select_tokens.cpp conformance/shards.cpp conformance/sizes.cpp
                    conformance/verify_draft.cpp conformance/vertical_popcount.cpp)

decodekit_add_suite(decodekit_lanes_suite lanes/collectives.cpp lanes/scratch.cpp)
decodekit_add_suite(decodekit_allocation_suite conformance/no_allocation.cpp)

decodekit_add_suite(decodekit_cpu_suite cpu/blocks.cpp cpu/masks.cpp cpu/queue.cpp)
decodekit_add_conformance(conformance_cpu LABEL cpu SOURCES cpu/backend.cpp
                          VARIANTS baseline avx2 avx512 threads)
find_package(Threads REQUIRED)
target_link_libraries(conformance_cpu
                      PRIVATE decodekit_allocation_suite decodekit_cpu_suite Threads::Threads)
add_subdirectory(compile_errors)
add_subdirectory(emulator)
add_subdirectory(headers)
add_subdirectory(package)
if(DECODEKIT_HAS_CUDA)
  add_subdirectory(cuda)
endif()
