# The tests that need a GPU, or the stand-in for one.

file(GLOB sources CONFIGURE_DEPENDS support/*.cc workloads/*.cc)
add_library(gpu_workloads OBJECT ${sources})
target_include_directories(gpu_workloads PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpu_workloads PUBLIC stoker_kernels ${CMAKE_DL_LIBS})
target_compile_options(gpu_workloads PRIVATE -Og)

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cc kernels/*.cu)
add_executable(gpu_kernel_tests ${sources})
target_link_libraries(gpu_kernel_tests PRIVATE gpu_workloads GTest::gmock_main)
target_compile_options(gpu_kernel_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Og>)
