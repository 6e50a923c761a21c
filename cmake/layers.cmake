# One target per layer, and the shared library made of them all.

# Sets `result` to the sources under `folder`. Those named *.cu or *_cuda.cc need the toolkit, and
# those named *_absent.cc take their place in a build without it.
function(stoker_find_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc ${folder}/*.cu)
  if(STOKER_HAS_CUDA)
    list(FILTER sources EXCLUDE REGEX "_absent\\.cc$")
  else()
    list(FILTER sources EXCLUDE REGEX "(\\.cu|_cuda\\.cc)$")
  endif()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Makes include/`name` in the build folder, through which the headers of the folder `name`, and no
# others, are reached as <stoker/name/...>. So including a higher layer fails to compile.
function(stoker_make_include_root name)
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root}/stoker)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${include_root}/stoker/${name} SYMBOLIC)
  foreach(header IN LISTS STOKER_ENTRY_HEADERS)
    if(header MATCHES "^${name}/(.*)")
      file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${include_root}/stoker/${CMAKE_MATCH_1}
        SYMBOLIC)
    endif()
  endforeach()
endfunction()

# Builds the folder `name` as stoker_<name>.
function(stoker_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "ON_TOP_OF" "USES")
  stoker_make_include_root(${name})
  stoker_find_sources(sources ${PROJECT_SOURCE_DIR}/${name})
  add_library(stoker_${name} STATIC ${sources})
  target_include_directories(stoker_${name} PUBLIC ${PROJECT_BINARY_DIR}/include/${name})
  target_link_libraries(stoker_${name} PRIVATE ${LAYER_USES})
  stoker_compile_by_folder(stoker_${name})
  if(LAYER_ON_TOP_OF)
    target_link_libraries(stoker_${name} PUBLIC stoker_${LAYER_ON_TOP_OF})
  endif()

  # Never built, but it gives the linter a compile command for these.
  file(GLOB_RECURSE unused CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name}/*_absent.cc)
  if(STOKER_HAS_CUDA AND unused)
    add_library(stoker_${name}_absent OBJECT EXCLUDE_FROM_ALL ${unused})
    target_link_libraries(stoker_${name}_absent PRIVATE stoker_${name})
  endif()

  set_property(GLOBAL APPEND PROPERTY STOKER_LAYERS ${name})
  set_property(GLOBAL APPEND PROPERTY STOKER_LAYER_LIBRARIES ${LAYER_USES})
endfunction()

# Compiles a target's sources `count` at a time, since most of their time goes on templates that
# every file instantiates again. Names in anonymous namespaces must then differ.
function(stoker_compile_together target count)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${STOKER_UNITY}
    UNITY_BUILD_BATCH_SIZE ${count})
  # GCC takes every included file for a header, whose classes should not use anonymous types.
  # The files are included by their whole paths, which would keep checkouts from sharing ccache.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>
    $<$<COMPILE_LANGUAGE:CXX>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>)
endfunction()

# The same, a folder at a time. A file stays alone if Highway includes it once for each instruction
# set, or if it depends on CUDA's presence, so that builds with and without it share the rest.
function(stoker_compile_by_folder target)
  stoker_compile_together(${target} 0)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  list(FILTER sources EXCLUDE REGEX "(_cuda|_absent)\\.cc$")
  foreach(source IN LISTS sources)
    file(STRINGS ${source} per_target REGEX "hwy/foreach_target.h" LIMIT_COUNT 1)
    if(NOT per_target)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# Compiles `proto`, from the layer's folder, into that layer.
function(stoker_add_proto layer proto)
  cmake_path(GET proto STEM stem)
  set(source_dir ${PROJECT_SOURCE_DIR}/${layer})
  set(generated_dir ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated_dir})
  add_custom_command(
    OUTPUT ${generated_dir}/${stem}.pb.cc ${generated_dir}/${stem}.pb.h
    COMMAND protobuf::protoc --experimental_allow_proto3_optional --proto_path=${source_dir}
            --cpp_out=${generated_dir} ${source_dir}/${proto}
    DEPENDS ${source_dir}/${proto})
  target_sources(stoker_${layer} PRIVATE ${generated_dir}/${stem}.pb.cc)
  target_include_directories(stoker_${layer} SYSTEM PRIVATE ${generated_dir})
  set_source_files_properties(${generated_dir}/${stem}.pb.cc PROPERTIES COMPILE_OPTIONS -w)
endfunction()

# Makes a shared library export only what exports.map allows.
function(stoker_limit_exports target)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
endfunction()

# Builds Stoker::stoker, which the Python module and C++ trainers link.
function(stoker_add_shared_library)
  get_property(layers GLOBAL PROPERTY STOKER_LAYERS)
  get_property(libraries GLOBAL PROPERTY STOKER_LAYER_LIBRARIES)
  add_library(stoker SHARED)
  add_library(Stoker::stoker ALIAS stoker)
  foreach(layer IN LISTS layers)
    target_sources(stoker PRIVATE $<TARGET_OBJECTS:stoker_${layer}>)
    target_include_directories(stoker INTERFACE ${PROJECT_BINARY_DIR}/include/${layer})
  endforeach()
  target_compile_features(stoker INTERFACE cxx_std_20)
  target_link_libraries(stoker PRIVATE ${libraries})
  stoker_limit_exports(stoker)
endfunction()
