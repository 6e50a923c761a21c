# Only scripts/fuzz builds this. In other builds it gives the linter a compile command.
add_executable(jpeg_fuzzer EXCLUDE_FROM_ALL jpeg_fuzzer.cc)
target_include_directories(jpeg_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(jpeg_fuzzer PRIVATE stoker_kernels hwy::hwy JPEG::JPEG GTest::gtest)
target_link_options(jpeg_fuzzer PRIVATE -fsanitize=fuzzer)
