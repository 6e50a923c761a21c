# What `find_package(Stoker)` finds: the library, the public headers and the CMake package. They are
# installed, or go into the wheel. The build folder has them too, laid out as in the wheel.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(soversion ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(soname libstoker.so.${soversion})
set(testing_soname libstoker_testing.so.${soversion})
# The CUDA runtime is seldom on the loader's path.
set_target_properties(stoker PROPERTIES SOVERSION ${soversion} INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(stoker_testing PROPERTIES
  SOVERSION ${soversion} INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/StokerPlugin.cmake)

# Writes the package into `folder`. It finds the rest by relative paths, so it can be moved.
function(stoker_write_package folder prefix package_dir library_dir include_dir)
  configure_package_config_file(cmake/StokerConfig.cmake.in ${folder}/StokerConfig.cmake
    INSTALL_PREFIX ${prefix} INSTALL_DESTINATION ${package_dir}
    PATH_VARS library_dir include_dir NO_SET_AND_CHECK_MACRO)
  configure_file(cmake/StokerPlugin.cmake ${folder} COPYONLY)
  # What was written for an earlier release still compiles.
  write_basic_package_version_file(${folder}/StokerConfigVersion.cmake
    COMPATIBILITY SameMajorVersion)
endfunction()

# Makes `file` the public header <stoker/`name`>.
function(stoker_publish_header file name)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/stoker/${folder})
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/include/stoker/${name} SYMBOLIC)
  if(name IN_LIST STOKER_SUPPORTING_HEADERS)
    file(READ ${file} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    set(file ${PROJECT_BINARY_DIR}/generated/supporting/${name})
    file(CONFIGURE OUTPUT ${file} @ONLY CONTENT
      "// Not part of Stoker's API: any release may change or remove this file.\n@text@")
  endif()
  install(FILES ${file} DESTINATION ${include_dir}/stoker/${folder})
endfunction()

if(SKBUILD)
  set(library_dir stoker)
  set(include_dir stoker/include)
  set(package_dir stoker/cmake)
  # A wheel cannot hold a link.
  install(TARGETS stoker stoker_testing LIBRARY DESTINATION ${library_dir} NAMELINK_SKIP)
else()
  set(library_dir ${CMAKE_INSTALL_LIBDIR})
  set(include_dir ${CMAKE_INSTALL_INCLUDEDIR})
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Stoker)
  install(TARGETS stoker stoker_testing LIBRARY DESTINATION ${library_dir})
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/stoker)
endif()

stoker_write_package(${PROJECT_BINARY_DIR}/cmake ${PROJECT_BINARY_DIR} cmake . include)
stoker_write_package(${PROJECT_BINARY_DIR}/generated/package
  ${CMAKE_INSTALL_PREFIX} ${package_dir} ${library_dir} ${include_dir})
install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/package/ DESTINATION ${package_dir})

# Every layer sees the lowest one's include root.
set(version_header ${PROJECT_BINARY_DIR}/include/core/stoker/version.h)
configure_file(cmake/version.h.in ${version_header} @ONLY)

list(TRANSFORM STOKER_ENTRY_HEADERS REPLACE ".*/" "" OUTPUT_VARIABLE entry_names)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/include/stoker)
stoker_publish_header(${version_header} version.h)
foreach(header name IN ZIP_LISTS STOKER_ENTRY_HEADERS entry_names)
  stoker_publish_header(${PROJECT_SOURCE_DIR}/${header} ${name})
endforeach()
foreach(header IN LISTS STOKER_PROMISED_HEADERS STOKER_SUPPORTING_HEADERS)
  stoker_publish_header(${PROJECT_SOURCE_DIR}/${header} ${header})
endforeach()
