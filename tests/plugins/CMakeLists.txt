# The plugins that the Python tests load.

add_custom_target(test_plugins)
function(stoker_add_test_plugin name)
  stoker_add_plugin(${name} ${ARGN})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_dependencies(test_plugins ${name})
endfunction()

set(example ${PROJECT_SOURCE_DIR}/examples/plugin)
stoker_add_test_plugin(stoker_example ${example}/solarize.cc)
if(STOKER_HAS_CUDA)
  target_sources(stoker_example PRIVATE ${example}/solarize.cu)
  target_compile_definitions(stoker_example PRIVATE WITH_CUDA)
endif()

stoker_add_test_plugin(scripted scripted.cc)

# Never built: CI builds it against the installed package. This gives the linter its command.
add_library(solarize_test OBJECT EXCLUDE_FROM_ALL ${example}/solarize_test.cc)
target_link_libraries(solarize_test PRIVATE stoker_testing GTest::gtest)
target_compile_definitions(solarize_test PRIVATE PLUGIN="")
