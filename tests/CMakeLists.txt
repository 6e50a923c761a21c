# Builds tests/<layer>/ as <layer>_tests, which sees that layer and those below it.
function(stoker_add_tests layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/operators/.*examples\\.cc$")
  if(NOT STOKER_LMDB)
    list(FILTER sources EXCLUDE REGEX "/kernels/jpeg/store/")
  endif()
  add_executable(${layer}_tests ${sources})
  target_include_directories(${layer}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${layer}_tests PRIVATE stoker_${layer} GTest::gmock_main ${ARGN})
  # Test code compiles several times faster this way, and the code under test is still optimized.
  # The kernels' plain references loop over enough elements to need some optimization.
  target_compile_options(${layer}_tests PRIVATE $<IF:$<STREQUAL:${layer},kernels>,-Og,-O0>)
  stoker_compile_together(${layer}_tests 16)
  add_test(NAME ${layer} COMMAND ${layer}_tests --gtest_brief=1)
endfunction()

# The GPU tests use these too, with the shared library.
file(GLOB sources CONFIGURE_DEPENDS operators/*examples.cc)
add_library(operator_examples OBJECT ${sources})
target_include_directories(operator_examples PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(operator_examples PUBLIC operator_checks GTest::gmock PNG::PNG)
# An object library does not hand on the objects of another.
target_sources(operator_examples INTERFACE $<TARGET_OBJECTS:operator_checks>)
target_compile_options(operator_examples PRIVATE -O0)
stoker_compile_together(operator_examples 16)

stoker_add_tests(core)
stoker_add_tests(scratchpad)
stoker_add_tests(kernels hwy::hwy JPEG::JPEG PNG::PNG codec_libraries xxhash_header lmdb_if_enabled)
stoker_add_tests(pipeline ZLIB::ZLIB)
stoker_add_tests(operators operator_examples JPEG::JPEG ZLIB::ZLIB)
stoker_add_tests(c_api dlpack_header)

add_subdirectory(fuzz)
if(STOKER_PYTHON)
  add_subdirectory(plugins)
endif()

if(STOKER_HAS_CUDA)
  add_subdirectory(emulator)
  add_subdirectory(gpu)
endif()
