# The tests that need a GPU, or the stand-in for one.

file(GLOB sources CONFIGURE_DEPENDS support/*.cc workloads/*.cc)
add_library(gpu_workloads OBJECT ${sources})
target_include_directories(gpu_workloads PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpu_workloads PUBLIC stoker_kernels JPEG::JPEG GTest::gtest ${CMAKE_DL_LIBS})
target_compile_options(gpu_workloads PRIVATE -Og)
stoker_compile_together(gpu_workloads 16)

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cc kernels/*.cu)
add_executable(gpu_kernel_tests ${sources})
target_link_libraries(gpu_kernel_tests PRIVATE gpu_workloads GTest::gmock_main)
target_compile_options(gpu_kernel_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Og>)
stoker_compile_together(gpu_kernel_tests 16)

file(GLOB sources CONFIGURE_DEPENDS pipeline/*.cc)
add_executable(gpu_pipeline_tests ${sources})
target_link_libraries(gpu_pipeline_tests PRIVATE
  Stoker::stoker operator_examples CUDA::cudart GTest::gmock_main ${CMAKE_DL_LIBS})
target_compile_options(gpu_pipeline_tests PRIVATE -O0)
stoker_compile_together(gpu_pipeline_tests 16)

# ctest runs them under the stand-in. scripts/gpu-report runs them on hardware.
add_dependencies(gpu_kernel_tests gpu_emulator)
add_dependencies(gpu_pipeline_tests gpu_emulator)
add_test(NAME gpu_kernel COMMAND gpu_kernel_tests --gtest_brief=1)
add_test(NAME gpu_pipeline COMMAND gpu_pipeline_tests --gtest_brief=1)
stoker_test_with_gpu_emulator(gpu_kernel gpu_pipeline)
