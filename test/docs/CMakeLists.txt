# Compiles the C++ snippets of the manual.

# Writes those of the pages to `file`. A snippet that defines a function or a type stands at file
# scope; any other becomes the body of a member of the Context in `context`.
function(extract_snippets file context)
  set(source "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${context}\"\n")
  set(number 0)
  foreach(page IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${page})
    file(READ ${PROJECT_SOURCE_DIR}/${page} text)
    while(text MATCHES "```cpp\n(#include[^\n]*\n)?([^`]*)```(.*)")
      string(APPEND source "${CMAKE_MATCH_1}")
      set(snippet "${CMAKE_MATCH_2}")
      set(text "${CMAKE_MATCH_3}")
      math(EXPR number "${number} + 1")
      if(snippet MATCHES "__global__|\nvoid |^struct ")
        string(APPEND source "${snippet}")
      else()
        string(APPEND source "struct Snippet${number} : Context { void run(); };\n"
                             "void Snippet${number}::run() {\n${snippet}}\n")
      endif()
    endwhile()
  endforeach()
  if(number EQUAL 0)
    message(FATAL_ERROR "Found no snippets in ${ARGN}")
  endif()
  file(CONFIGURE OUTPUT ${file} CONTENT "@source@" @ONLY)
endfunction()

function(add_snippets_test backend)
  extract_snippets(${backend}.cpp ${backend}_context.hpp docs/${backend}.md)
  add_labelled_test(${backend} "the manual's snippets compile"
                    ${ARGN} -fsyntax-only -I${PROJECT_SOURCE_DIR}/include ${backend}.cpp)
endfunction()

if(DECODEKIT_HAS_CUDA)
  extract_snippets(cuda.cu cuda_context.cuh README.md docs/operations.md docs/device-functions.md)
  add_library(manual_snippets OBJECT ${CMAKE_CURRENT_BINARY_DIR}/cuda.cu)
  target_link_libraries(manual_snippets PRIVATE decodekit::decodekit decodekit_warnings)
  # Generating code would take most of the time, and find no more mistakes.
  set(CMAKE_CUDA_FLAGS_RELEASE "")
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(manual_snippets PRIVATE -fdevice-syntax-only)
  endif()
endif()

add_snippets_test(cpu ${CMAKE_CXX_COMPILER} -std=c++17)
add_snippets_test(metal ${CMAKE_CXX_COMPILER} -std=c++17 -I${DECODEKIT_GENERATED_INCLUDE}
                  -I${PROJECT_SOURCE_DIR}/test/metal/stand_in)
if(DECODEKIT_ASCEND_TARGET)
  add_snippets_test(ascend ${DECODEKIT_ASCEND_COMMAND})
else()
  add_skipped_test(ascend "the manual's snippets compile" "set DECODEKIT_PTO_INCLUDE_DIR")
endif()
