# On a Mac the suite runs on the GPU. On Linux the same queue drives a stand-in for metal-cpp, which
# runs the same Metal source on the lane emulator.
string(COMPARE EQUAL ${CMAKE_SYSTEM_NAME} Linux emulated)
if(NOT emulated AND NOT TARGET decodekit_metal_runtime)
  return()
endif()

if(emulated)
  add_library(metal_stand_in STATIC stand_in/gpu.cpp stand_in/metal_cpp.cpp)
  target_include_directories(metal_stand_in PUBLIC stand_in)
  target_link_libraries(metal_stand_in PUBLIC decodekit_lockstep)
  target_compile_options(metal_stand_in PRIVATE -O1)
  set(metal_cpp metal_stand_in)
else()
  set(metal_cpp decodekit_metal_runtime)
endif()

file(READ probes.metal probes)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS probes.metal)
file(CONFIGURE OUTPUT probes.cpp @ONLY CONTENT
     "namespace decodekit::test { extern const char* const kProbesSource = R\"(@probes@)\"; }\n")

add_library(metal_backend OBJECT backend.cpp ${CMAKE_CURRENT_BINARY_DIR}/probes.cpp)
target_include_directories(metal_backend PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(metal_backend PRIVATE DECODEKIT_METAL_IS_EMULATED=${emulated})
target_compile_options(metal_backend PRIVATE -O0)
target_link_libraries(metal_backend PUBLIC decodekit_test_backend ${metal_cpp})

# program.metal holds every specialisation that the suite can launch.
set(program ${CMAKE_CURRENT_BINARY_DIR}/program.metal)
add_executable(print_metal_program print_program.cpp)
target_link_libraries(print_metal_program PRIVATE metal_backend)
target_compile_options(print_metal_program PRIVATE -O0)
add_custom_command(OUTPUT ${program} COMMAND print_metal_program ${program}
                   DEPENDS print_metal_program)
add_custom_target(metal_program ALL DEPENDS ${program})
set(own_kernel ${PROJECT_SOURCE_DIR}/examples/metal/own_kernel.metal)

function(add_metal_test name)
  add_labelled_test(metal "${name}" ${ARGN})
  set_tests_properties("metal: ${name}" PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")
endfunction()

if(emulated)
  set(on_host ${CMAKE_CURRENT_BINARY_DIR}/program.cpp)
  add_custom_command(OUTPUT ${on_host} DEPENDS ${program} to_host.cmake
                     COMMAND ${CMAKE_COMMAND} -DINPUT=${program} -DOUTPUT=${on_host}
                             -P ${CMAKE_CURRENT_SOURCE_DIR}/to_host.cmake)
  add_library(metal_kernels STATIC ${on_host})
  add_dependencies(metal_kernels metal_program)
  target_link_libraries(metal_kernels PUBLIC metal_stand_in)
  # The emulator's own suite runs these bodies under every sanitizer; these two check the bindings.
  set(sanitizers -fsanitize=address,alignment -fno-sanitize-recover=all)
  target_compile_options(metal_kernels PRIVATE
                         ${sanitizers} ${unguarded_stack} -Og -fno-strict-aliasing -w)
  add_library(decodekit_metal_runtime INTERFACE)
  target_link_libraries(decodekit_metal_runtime
                        INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,metal_kernels> metal_stand_in)
  target_link_options(decodekit_metal_runtime INTERFACE ${sanitizers})

  find_program(DECODEKIT_CLANG NAMES clang-22 clang)
  find_package(Python3 3.9 COMPONENTS Interpreter)
  if(DECODEKIT_CLANG AND Python3_FOUND)
    set(check Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_language.py ${DECODEKIT_CLANG})
  else()
    set(check ${CMAKE_COMMAND} -E echo "skipped: no clang or no Python to check")
  endif()
  add_metal_test("every specialisation keeps to the language" ${check} ${program})
  add_metal_test("an engine's own kernel keeps to the language" ${check} ${own_kernel})
  add_metal_test("the language check catches planted mistakes" ${check} ${program} --plant)

  add_executable(metal_queue_tests queue.cpp device.cpp)
  find_package(Threads REQUIRED)
  target_include_directories(metal_queue_tests PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_compile_options(metal_queue_tests PRIVATE -O0)
  target_link_libraries(metal_queue_tests
                        PRIVATE decodekit_metal_runtime Catch2::Catch2WithMain Threads::Threads)
  catch_discover_tests(metal_queue_tests TEST_PREFIX "metal: " PROPERTIES LABELS metal)
else()
  set(compile xcrun metal -std=metal3.1 -fno-fast-math -I ${PROJECT_SOURCE_DIR}/include)
  add_metal_test("Apple's compiler builds every specialisation"
                 ${compile} ${program} -o program.metallib)
  add_metal_test("Apple's compiler builds an engine's own kernel"
                 ${compile} ${own_kernel} -o own_kernel.metallib)
endif()

decodekit_add_conformance(conformance_metal LABEL metal SOURCES $<TARGET_OBJECTS:metal_backend>
                          VARIANTS serial concurrent)
target_link_libraries(conformance_metal PRIVATE decodekit_lanes_suite decodekit_metal_runtime)
