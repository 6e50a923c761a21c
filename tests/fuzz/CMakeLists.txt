# Only scripts/fuzz builds this. In other builds it gives the linter a compile command.
add_executable(jpeg_fuzzer EXCLUDE_FROM_ALL jpeg_fuzzer.cc)
target_include_directories(jpeg_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(jpeg_fuzzer PRIVATE stoker_kernels hwy::hwy JPEG::JPEG GTest::gtest)
target_link_options(jpeg_fuzzer PRIVATE -fsanitize=fuzzer)

# Forges serialized pipelines, checkpoints and calls of the C API.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "_fuzzer\\.cc$")
add_executable(fuzz_tests ${sources})
target_include_directories(fuzz_tests SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(fuzz_tests PRIVATE stoker_c_api operator_examples dlpack_header
  protobuf::libprotobuf-lite nlohmann_json::nlohmann_json JPEG::JPEG ZLIB::ZLIB GTest::gmock_main)
target_compile_options(fuzz_tests PRIVATE -O0)
# See rounds.cc. The first is operator new.
target_link_options(fuzz_tests PRIVATE LINKER:--wrap=_Znwm,--wrap=sysinfo)
stoker_compile_together(fuzz_tests 16)
add_test(NAME fuzz COMMAND fuzz_tests --gtest_brief=1)
