cmake_minimum_required(VERSION 3.25)
project(Stoker VERSION 0.1.0 LANGUAGES C CXX)

option(STOKER_PYTHON "Build the Python package, as pip does" OFF)
option(STOKER_LMDB "Support a shared directory for the JPEG index" ON)
option(STOKER_TESTS "Build the C++ tests" OFF)
option(STOKER_BENCHMARKS "Build the C++ benchmarks" OFF)
option(STOKER_EXAMPLES "Build the C++ examples" OFF)
option(STOKER_WERROR "Treat compiler warnings as errors" OFF)
option(STOKER_UNITY "Compile many files as one, which is faster unless only one has changed" ON)
set(STOKER_SANITIZE "" CACHE STRING "Sanitizers, as given to -fsanitize=")

include(cmake/toolchain.cmake)
include(cmake/cuda.cmake)
include(cmake/dependencies.cmake)
include(cmake/public_headers.cmake)
include(cmake/layers.cmake)

stoker_add_layer(core)
stoker_add_layer(scratchpad ON_TOP_OF core USES Threads::Threads ${STOKER_CUDA_RUNTIME})
stoker_add_layer(kernels ON_TOP_OF scratchpad
  USES hwy::hwy JPEG::JPEG PNG::PNG codec_libraries xxhash_header lmdb_if_enabled)
stoker_add_layer(pipeline ON_TOP_OF kernels
  USES protobuf::libprotobuf-lite ZLIB::ZLIB nlohmann_json::nlohmann_json dlpack_header)
stoker_add_proto(pipeline pipeline.proto)
stoker_add_layer(operators ON_TOP_OF pipeline
  USES reader_libraries protobuf::libprotobuf-lite xxhash_header ZLIB::ZLIB ${CMAKE_DL_LIBS})
# RapidJSON's reader overflows an int on some exponents, and is safe only if that wraps.
set_source_files_properties(operators/readers/coco/json_events.cc PROPERTIES COMPILE_OPTIONS -fwrapv)
stoker_add_layer(c_api ON_TOP_OF operators)
stoker_add_shared_library()
add_subdirectory(testing)
include(cmake/package.cmake)

if(STOKER_SANITIZE)
  # Unoptimized code compiles twice as fast under a sanitizer, but vector loops need inlining.
  target_compile_options(stoker_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endif()

if(STOKER_PYTHON)
  add_subdirectory(python_bindings)
  # `stoker.sysconfig` points at the CMake package, which must then be whole.
  add_dependencies(stoker_python stoker_testing)
endif()
if(STOKER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(STOKER_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(STOKER_EXAMPLES)
  add_subdirectory(examples)
endif()
