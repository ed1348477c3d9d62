# Finds what builds Ascend code: a PTO include folder for the CPU simulator, or else CANN for an
# NPU. DECODEKIT_ASCEND_TARGET becomes "simulator", "npu" or empty. Nothing is downloaded.
include_guard(GLOBAL)

set(DECODEKIT_PTO_INCLUDE_DIR "" CACHE PATH
    "The folder that holds pto/pto-inst.hpp, to build Ascend code for PTO's CPU simulator")
set(DECODEKIT_CANN_ROOT "$ENV{ASCEND_HOME_PATH}" CACHE PATH
    "An installed CANN, to build Ascend code for an NPU")
set(DECODEKIT_ASCEND_CHIP A2 CACHE STRING "The NPU to build for: A2, A3 or A5")

function(decodekit_find_ascend)
  set(target "")
  set(flags "")
  set(libraries "")
  if(DECODEKIT_PTO_INCLUDE_DIR)
    if(NOT EXISTS ${DECODEKIT_PTO_INCLUDE_DIR}/pto/pto-inst.hpp)
      message(FATAL_ERROR "${DECODEKIT_PTO_INCLUDE_DIR} holds no pto/pto-inst.hpp")
    endif()
    set(target simulator)
    find_program(DECODEKIT_PTO_COMPILER NAMES g++ clang++-22 clang++ REQUIRED
                 DOC "A C++23 compiler for PTO's simulator")
    set(compiler ${DECODEKIT_PTO_COMPILER})
    # The simulator reads one buffer as several types, and has a real bfloat16_t only in C++23.
    set(flags -std=c++23 -O1 -w -fno-strict-aliasing -D__CPU_SIM -isystem ${DECODEKIT_PTO_INCLUDE_DIR})
  elseif(DECODEKIT_CANN_ROOT)
    set(target npu)
    find_program(DECODEKIT_BISHENG bisheng HINTS ${DECODEKIT_CANN_ROOT}/bin REQUIRED)
    find_library(DECODEKIT_ACL ascendcl HINTS ${DECODEKIT_CANN_ROOT}/lib64 REQUIRED)
    find_library(DECODEKIT_CANN_RUNTIME runtime HINTS ${DECODEKIT_CANN_ROOT}/lib64 REQUIRED)
    find_path(DECODEKIT_CANN_PTO pto/pto-inst.hpp HINTS ${DECODEKIT_CANN_ROOT}/include REQUIRED)
    if(DECODEKIT_ASCEND_CHIP MATCHES "^A[23]$")
      set(chip --cce-aicore-arch=dav-c220-vec -DMEMORY_BASE)
    elseif(DECODEKIT_ASCEND_CHIP STREQUAL A5)
      set(chip --cce-aicore-arch=dav-c310-vec -DREGISTER_BASE)
    else()
      message(FATAL_ERROR "DECODEKIT_ASCEND_CHIP is ${DECODEKIT_ASCEND_CHIP}, not A2, A3 or A5")
    endif()
    set(compiler ${DECODEKIT_BISHENG})
    set(libraries ${DECODEKIT_ACL} ${DECODEKIT_CANN_RUNTIME})
    # These are the options with which PTO builds its own kernels.
    set(flags -xcce -std=c++17 -O2 ${chip} -Xhost-start -Xhost-end
              -mllvm -cce-aicore-stack-size=0x8000 -mllvm -cce-aicore-function-stack-size=0x8000
              -mllvm -cce-aicore-record-overflow=true -mllvm -cce-aicore-addr-transform
              -mllvm -cce-aicore-dcci-insert-for-scalar=false
              -I${DECODEKIT_CANN_PTO} -I${DECODEKIT_CANN_ROOT}/include)
  endif()
  set(DECODEKIT_ASCEND_TARGET "${target}" CACHE INTERNAL "")
  set(DECODEKIT_ASCEND_COMMAND ${compiler} ${flags} CACHE INTERNAL "")
  set(DECODEKIT_ASCEND_LIBRARIES "${libraries}" CACHE INTERNAL "")
endfunction()

decodekit_find_ascend()

# decodekit_add_ascend_source(<executable> <source>)
#
# Compiles a file that includes decodekit/ascend.hpp, with the executable's include folders and
# definitions. That takes a compiler of its own, so the file becomes a shared library.
function(decodekit_add_ascend_source executable source)
  cmake_path(ABSOLUTE_PATH source)
  set(library ${CMAKE_CURRENT_BINARY_DIR}/lib${executable}_kernels.so)
  set(folders $<TARGET_PROPERTY:${executable},INCLUDE_DIRECTORIES>)
  set(definitions $<TARGET_PROPERTY:${executable},COMPILE_DEFINITIONS>)
  add_custom_command(
    OUTPUT ${library}
    COMMAND ${DECODEKIT_ASCEND_COMMAND} "-I$<JOIN:${folders},;-I>"
            "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
            -fPIC -shared -MD -MF ${library}.d ${source} -o ${library}
    DEPENDS ${source}
    DEPFILE ${library}.d
    COMMAND_EXPAND_LISTS VERBATIM)
  # CMake links no executable without a source of its own.
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  target_sources(${executable} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp ${library})
  # Archives later on the link line may be the only ones to need the library.
  target_link_options(${executable} PRIVATE LINKER:--no-as-needed)
  target_link_libraries(${executable}
                        PRIVATE decodekit::decodekit ${library} ${DECODEKIT_ASCEND_LIBRARIES})
endfunction()
