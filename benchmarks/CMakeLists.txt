find_package(benchmark CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cc)
if(sources)
  add_executable(kernel_benchmarks ${sources})
  target_link_libraries(kernel_benchmarks PRIVATE stoker_kernels benchmark::benchmark_main)
endif()
