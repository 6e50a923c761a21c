# Third-party libraries. Each has a row in packages.txt, and all that are missing are reported
# together.

include(CheckSymbolExists)
include(CMakePushCheckState)
include(${CMAKE_CURRENT_LIST_DIR}/missing_packages.cmake)

# Notes that the package `name` is missing, unless the condition that follows it holds.
macro(stoker_need name)
  if(NOT (${ARGN}))
    list(APPEND STOKER_MISSING ${name})
  endif()
endmacro()
set(STOKER_MISSING)

# Adds the package `name` to the interface `target`: one header, and the libraries that follow it.
macro(stoker_need_library target name header)
  find_path(STOKER_${name}_INCLUDE_DIR ${header})
  stoker_need(${name} STOKER_${name}_INCLUDE_DIR)
  target_include_directories(${target} INTERFACE ${STOKER_${name}_INCLUDE_DIR})
  foreach(library ${ARGN})
    find_library(STOKER_${library}_LIBRARY ${library})
    stoker_need(${name} STOKER_${library}_LIBRARY)
    target_link_libraries(${target} INTERFACE ${STOKER_${library}_LIBRARY})
  endforeach()
endmacro()

# A conda environment's libraries go with its compiler, and not with the system's.
if(DEFINED ENV{CONDA_PREFIX})
  string(FIND "${CMAKE_CXX_COMPILER}" "$ENV{CONDA_PREFIX}/" position)
  if(position EQUAL 0)
    list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
  endif()
endif()

find_package(Threads REQUIRED)

find_package(hwy 1.0.3 CONFIG QUIET)
stoker_need(Highway hwy_FOUND)

# Other libjpegs cannot decode a region.
find_package(JPEG QUIET)
if(JPEG_FOUND AND NOT STOKER_JPEG_IS_TURBO)
  unset(STOKER_JPEG_IS_TURBO CACHE)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LIBRARIES JPEG::JPEG)
  check_symbol_exists(jpeg_crop_scanline "stdio.h;jpeglib.h" STOKER_JPEG_IS_TURBO)
  cmake_pop_check_state()
  if(NOT STOKER_JPEG_IS_TURBO)
    message(WARNING "${JPEG_LIBRARIES} is not libjpeg-turbo.")
    # Search again next time.
    unset(JPEG_INCLUDE_DIR CACHE)
    unset(JPEG_LIBRARY_RELEASE CACHE)
  endif()
endif()
stoker_need(libjpeg-turbo JPEG_FOUND AND STOKER_JPEG_IS_TURBO)

find_package(PNG QUIET)
stoker_need(libpng PNG_FOUND)

find_package(ZLIB QUIET)
stoker_need(zlib ZLIB_FOUND)

# Only its header is used.
add_library(xxhash_header INTERFACE IMPORTED)
stoker_need_library(xxhash_header xxHash xxhash.h)

add_library(dlpack_header INTERFACE IMPORTED)
stoker_need_library(dlpack_header DLPack dlpack/dlpack.h)

include(${CMAKE_CURRENT_LIST_DIR}/codecs.cmake)

add_library(reader_libraries INTERFACE IMPORTED)
stoker_need_library(reader_libraries libarchive archive.h archive)
stoker_need_library(reader_libraries ISA-L isa-l/crc.h isal)
stoker_need_library(reader_libraries RapidJSON rapidjson/reader.h)
stoker_need_library(reader_libraries utf8proc utf8proc.h utf8proc)
stoker_need_library(reader_libraries libcurl curl/curl.h curl)
stoker_need_library(reader_libraries pugixml pugixml.hpp pugixml)

add_library(lmdb_if_enabled INTERFACE IMPORTED)
if(STOKER_LMDB)
  stoker_need_library(lmdb_if_enabled LMDB lmdb.h lmdb)
  set_source_files_properties(kernels/jpeg/store/lmdb_writer.cc PROPERTIES
    COMPILE_DEFINITIONS STOKER_HAS_LMDB)
endif()

find_package(nlohmann_json 3.10 CONFIG QUIET)
stoker_need(JSON nlohmann_json_FOUND)

# From version 22 on, only Protobuf's own package knows the Abseil libraries that it needs. Older
# versions often come without one.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE QUIET)
endif()
stoker_need(Protobuf TARGET protobuf::libprotobuf-lite)
set(protoc)
if(TARGET protobuf::protoc)
  get_target_property(protoc protobuf::protoc LOCATION)
endif()
stoker_need(protoc protoc)

if(STOKER_PYTHON)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  stoker_need(Python Python_FOUND)
  if(Python_FOUND)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -c "import pybind11; print(pybind11.get_cmake_dir())"
      OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    find_package(pybind11 2.13 CONFIG QUIET)
    stoker_need(pybind11 pybind11_FOUND)
  endif()
endif()

if(STOKER_TESTS)
  find_package(GTest CONFIG QUIET)
  stoker_need(GoogleTest TARGET GTest::gmock_main)
endif()

# The stand-in CUDA runtime unpacks kernels with it.
if(STOKER_TESTS AND STOKER_HAS_CUDA)
  find_path(ZSTD_INCLUDE_DIR zstd.h)
  find_library(ZSTD_LIBRARY zstd)
  stoker_need(zstd ZSTD_INCLUDE_DIR AND ZSTD_LIBRARY)
endif()

if(STOKER_BENCHMARKS)
  find_package(benchmark CONFIG QUIET)
  stoker_need(Benchmark benchmark_FOUND)
endif()

if(STOKER_MISSING)
  list(REMOVE_DUPLICATES STOKER_MISSING)
  stoker_fail_with_install_commands("${STOKER_MISSING}")
endif()
