file(GLOB sources CONFIGURE_DEPENDS *.cc)
pybind11_add_module(stoker_python NO_EXTRAS ${sources})
target_link_libraries(stoker_python PRIVATE Stoker::stoker)
target_link_libraries(stoker_python PRIVATE dlpack_header)
# Bindings are slow to compile and hold no hot loop.
target_compile_options(stoker_python PRIVATE -O1)
stoker_compile_together(stoker_python 9)

# <build>/python can be imported as it is: the module, beside links to the Python source.
set(package_dir ${PROJECT_BINARY_DIR}/python/stoker)
set_target_properties(stoker_python PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package_dir}
  INSTALL_RPATH "$ORIGIN")
file(MAKE_DIRECTORY ${package_dir})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/stoker stoker/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/stoker/${entry} ${package_dir}/${entry} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS stoker_python LIBRARY DESTINATION stoker)
endif()
