# stoker_add_plugin(<name> <source>...) builds lib<name>.so, which `load_plugin` takes. For sources
# in CUDA, enable that language first.
function(stoker_add_plugin name)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # It does not know nvcc's flag for C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  endif()
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE Stoker::stoker)
  set_target_properties(${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    CUDA_STANDARD 20
    CUDA_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    # Stoker launches the kernels, so both must use one runtime.
    CUDA_RUNTIME_LIBRARY Shared)
  # Older CMakes find no default for CUDA 13. Every GPU that it supports can run this one's PTX.
  if("${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "")
    set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES 75)
  endif()

  # Without fused multiply-add, floats come out the same on every processor and on the GPU. The
  # warnings are false alarms about Stoker's headers.
  set(cuda_flags --expt-relaxed-constexpr --fmad=false --diag-suppress=445,554
    -Xcompiler=-ffp-contract=off)
  target_compile_options(${name} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off> "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
endfunction()
