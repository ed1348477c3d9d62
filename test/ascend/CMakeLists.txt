include(${PROJECT_SOURCE_DIR}/cmake/ascend.cmake)
set(core_counts 1 3 48)
decodekit_add_suite(ascend_edges edges.cpp)

# The real queue and kernels on a checked model of the tile traits.
add_library(ascend_model STATIC model/machine.cpp model/vector_pipe.cpp)
target_link_libraries(ascend_model PUBLIC decodekit_test_backend)
# The model's own loops are worth optimising. The kernels on top of it are not.
target_compile_options(ascend_model INTERFACE -O1)

decodekit_add_conformance(conformance_ascend LABEL ascend SOURCES model_backend.cpp
                          VARIANTS ${core_counts})
target_link_libraries(conformance_ascend PRIVATE ascend_model ascend_edges)

add_executable(ascend_model_tests planted_mistakes.cpp schedule.cpp)
target_link_libraries(ascend_model_tests PRIVATE ascend_model Catch2::Catch2WithMain)
set_source_files_properties(planted_mistakes.cpp schedule.cpp PROPERTIES COMPILE_OPTIONS -O0)
catch_discover_tests(ascend_model_tests TEST_PREFIX "ascend: "
                     PROPERTIES LABELS ascend SKIP_RETURN_CODE 4)

# A test that passes if the compiler prints `reason`, or without one, if it accepts the file.
function(add_compiler_test name reason)
  add_test(NAME "ascend: ${name}" COMMAND ${ARGN} -std=c++17 -fsyntax-only
                                          -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("ascend: ${name}" PROPERTIES LABELS ascend)
  if(reason)
    set_tests_properties("ascend: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION ${reason})
  endif()
endfunction()

add_compiler_test("a tile over the buffer budget does not compile" "exceed the 192 KB"
                  ${CMAKE_CXX_COMPILER} compile_errors.cpp -DOVERSIZED_TILE)
add_compiler_test("a transform does not compile" "lacks this operation"
                  ${CMAKE_CXX_COMPILER} compile_errors.cpp -DTRANSFORM)
add_compiler_test("routing does not compile" "lacks this operation"
                  ${CMAKE_CXX_COMPILER} compile_errors.cpp -DROUTING)

# The same suite through PTO, on its simulator or on an NPU.
if(DECODEKIT_ASCEND_TARGET)
  list(TRANSFORM core_counts PREPEND ${DECODEKIT_ASCEND_TARGET}- OUTPUT_VARIABLE variants)
  decodekit_add_conformance(conformance_ascend_pto LABEL ascend VARIANTS ${variants})
  decodekit_add_ascend_source(conformance_ascend_pto acl_backend.cpp)
  target_link_libraries(conformance_ascend_pto PRIVATE ascend_edges)
else()
  add_skipped_test(ascend "the conformance suite on PTO" "set DECODEKIT_PTO_INCLUDE_DIR")
endif()

# The kernels against PTO's A2/A3 instructions, with clang in the part of bisheng.
find_program(DECODEKIT_CLANG NAMES clang++-22 clang++)
if(DECODEKIT_PTO_INCLUDE_DIR AND DECODEKIT_CLANG)
  # A copy of the configuration without the one piece of syntax that clang lacks.
  set(config ${PROJECT_SOURCE_DIR}/include/decodekit/core/config.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${config})
  file(READ ${config} text)
  string(REGEX REPLACE "\\[(host, )?aicore\\]" "" text "${text}")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/for_clang/decodekit/core/config.hpp "${text}")

  set(type_check ${DECODEKIT_CLANG} type_check/kernels.cpp -include type_check/bisheng.hpp -w
                 -fdelayed-template-parsing -D__NPU_ARCH__=2201
                 -I${CMAKE_CURRENT_BINARY_DIR}/for_clang -I${DECODEKIT_PTO_INCLUDE_DIR})
  add_compiler_test("the kernels suit PTO's A2 and A3 headers" "" ${type_check})
  add_compiler_test("PTO's A2 and A3 headers reject a planted mistake"
                    "TMax.hpp[^ ]* error: static assertion" ${type_check} -DPLANTED_MISTAKE)
else()
  add_skipped_test(ascend "the kernels suit PTO's A2 and A3 headers"
                   "set DECODEKIT_PTO_INCLUDE_DIR, and install clang")
endif()
