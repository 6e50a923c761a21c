# The checks that every operator must pass. Stoker's own tests take the objects, since some of them
# link its layers one by one. Other projects get a library.

set(include_root ${PROJECT_BINARY_DIR}/include/testing)
stoker_make_include_root(testing)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(operator_checks OBJECT ${sources})
target_include_directories(operator_checks PUBLIC ${include_root}
  $<TARGET_PROPERTY:stoker,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(operator_checks PRIVATE PNG::PNG)
target_compile_options(operator_checks PRIVATE -Og)
stoker_compile_together(operator_checks 16)

add_library(stoker_testing SHARED)
target_link_libraries(stoker_testing PRIVATE operator_checks PUBLIC Stoker::stoker)
target_include_directories(stoker_testing INTERFACE ${include_root})
stoker_limit_exports(stoker_testing)
set_target_properties(stoker_testing PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
