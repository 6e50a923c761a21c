# An operator outside Stoker's tree. See docs/adding-an-operator.md.

cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug or Release")
project(StokerExample LANGUAGES CXX)

find_package(Stoker 0.1 REQUIRED)
stoker_add_plugin(stoker_example solarize.cc)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  target_sources(stoker_example PRIVATE solarize.cu)
  target_compile_definitions(stoker_example PRIVATE WITH_CUDA)
endif()

include(CTest)
if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  add_executable(solarize_test solarize_test.cc)
  target_link_libraries(solarize_test PRIVATE Stoker::testing GTest::gtest_main)
  target_compile_definitions(solarize_test PRIVATE PLUGIN="$<TARGET_FILE:stoker_example>")
  add_dependencies(solarize_test stoker_example)
  add_test(NAME solarize COMMAND solarize_test)
endif()
