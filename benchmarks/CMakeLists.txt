file(GLOB sources CONFIGURE_DEPENDS kernels/*.cc)
if(sources)
  add_executable(kernel_benchmarks ${sources})
  target_link_libraries(kernel_benchmarks PRIVATE stoker_kernels benchmark::benchmark_main)
endif()

if(TARGET gpu_workloads)
  add_executable(gpu_benchmarks gpu/kernels.cc)
  target_link_libraries(gpu_benchmarks PRIVATE gpu_workloads CUDA::cudart)
endif()

add_library(lock_meter MODULE lock_meter.cc)
target_link_libraries(lock_meter PRIVATE ${CMAKE_DL_LIBS})
