# A wrong tile or type gives one static_assert that says why, and no other error.
add_library(compile_errors_control OBJECT calls.cpp)
target_link_libraries(compile_errors_control PRIVATE decodekit::decodekit decodekit_warnings)
target_compile_options(compile_errors_control PRIVATE -O0)

function(expect_error name message call)
  add_test(NAME "compile_errors: ${name}"
           COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
                   -DINCLUDE=${PROJECT_SOURCE_DIR}/include
                   -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/calls.cpp -DCALL=${call}
                   -DMESSAGE=${message} -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_error.cmake)
  set_tests_properties("compile_errors: ${name}" PROPERTIES LABELS compile_errors)
endfunction()

expect_error("threads of a tile" "multiple of 32"
             "argmax<Tile<48, 8>>(queue, matrix<float>(), span<int>())")
expect_error("items of a tile" "from 1 to 128"
             "masked_fill<Tile<64, 0>>(queue, matrix<float>(), mask)")
expect_error("not a tile" "must be a Tile" "argmax<int>(queue, matrix<float>(), span<int>())")
expect_error("argmax of double" "argmax takes" "argmax(queue, matrix<double>(), span<int>())")
expect_error("masked_fill of double" "masked_fill takes"
             "masked_fill(queue, matrix<double>(), mask)")
expect_error("masked_fill of const" "cannot be const"
             "masked_fill(queue, matrix<const float>(), mask)")
expect_error("select_tokens of fp8" "select_tokens takes"
             "select_tokens(queue, matrix<Float8E4M3>(), mask, span<int>())")
expect_error("a narrowing gather" "gather_rows writes"
             "gather_rows(queue, matrix<float>(), RowMap{}, matrix<Half>())")
expect_error("16-bit tokens" "int32 or int64" "argmax(queue, matrix<float>(), span<short>())")
expect_error("unsigned expert ids" "expert ids must be"
             "pack_bits(queue, matrix<unsigned>(), BitMatrix<int>{nullptr, 0, 8})")
