# The stand-in CUDA runtime. It is a test tool, and is never installed.

# Optimized and unsanitized in every build: it is too slow otherwise, and maps memory itself.
# With the same flags, all builds also share its cached objects.
set(CMAKE_CXX_FLAGS_DEBUG ${CMAKE_CXX_FLAGS_RELEASE})
function(stoker_configure_emulator_part target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${target} PRIVATE -O2)
  set_target_properties(${target} PROPERTIES STOKER_UNSANITIZED ON)
  stoker_compile_by_folder(${target})
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ptx/*.cc)
add_library(emulator_ptx STATIC ${sources})
stoker_configure_emulator_part(emulator_ptx)

include(runtime/api/unimplemented.cmake)
set(unimplemented ${CMAKE_CURRENT_BINARY_DIR}/unimplemented.c)
stoker_write_unimplemented_functions(${unimplemented})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS runtime/*.cc)
add_library(gpu_emulator SHARED ${sources} ${unimplemented})
stoker_configure_emulator_part(gpu_emulator)
target_include_directories(gpu_emulator SYSTEM PRIVATE
  ${CUDAToolkit_INCLUDE_DIRS} ${ZSTD_INCLUDE_DIR})
target_link_libraries(gpu_emulator PRIVATE emulator_ptx ${ZSTD_LIBRARY} Threads::Threads)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map)
target_link_options(gpu_emulator PRIVATE
  LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions LINKER:-z,nodelete,-z,defs)
set_target_properties(gpu_emulator PROPERTIES
  OUTPUT_NAME cudart SUFFIX .so.13 LINK_DEPENDS ${exports})

# Makes the given ctest entries, of the caller's folder, run as scripts/with-gpu-emulator would.
function(stoker_test_with_gpu_emulator)
  set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT_MODIFICATION
    LD_PRELOAD=path_list_append:libcudart.so.13
    LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:gpu_emulator>
    ASAN_OPTIONS=path_list_append:verify_asan_link_order=0)
endfunction()

if(STOKER_SANITIZE)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ptx_tests/*.cc)
add_executable(emulator_ptx_tests ${sources})
target_link_libraries(emulator_ptx_tests PRIVATE emulator_ptx GTest::gmock_main)
target_compile_options(emulator_ptx_tests PRIVATE -O0)
stoker_compile_together(emulator_ptx_tests 16)
add_test(NAME emulator_ptx COMMAND emulator_ptx_tests --gtest_brief=1)

# The stand-in's own tests link it, since they plant bugs that a real GPU must not be given.
file(GLOB sources CONFIGURE_DEPENDS runtime_tests/*.cc runtime_tests/*.cu)
add_executable(emulator_runtime_tests ${sources})
target_include_directories(emulator_runtime_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(emulator_runtime_tests PRIVATE gpu_emulator GTest::gmock)
target_compile_options(emulator_runtime_tests PRIVATE
  $<IF:$<COMPILE_LANGUAGE:CXX>,-O0,-Xcompiler=-O0>)
set_target_properties(emulator_runtime_tests PROPERTIES CUDA_RUNTIME_LIBRARY None)
stoker_compile_by_folder(emulator_runtime_tests)
# Sines and cosines need local memory, which the product's kernels are warned about.
set_source_files_properties(runtime_tests/libraries_test.cu PROPERTIES COMPILE_OPTIONS -Xptxas=-w)
add_test(NAME emulator_runtime COMMAND emulator_runtime_tests --gtest_brief=1)
stoker_test_with_gpu_emulator(emulator_runtime)

if(Python_FOUND)
  add_test(NAME emulator_coverage COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/runtime_tests/coverage_test.sh
           ${Python_EXECUTABLE} $<TARGET_FILE:emulator_runtime_tests>)
endif()
