# The CUDA toolkit, and what nvcc is asked to make. Sets STOKER_HAS_CUDA and STOKER_CUDA_RUNTIME.

set(STOKER_CUDA AUTO CACHE STRING "Build the GPU stage: ON, OFF, or AUTO if nvcc 13 is found")
set(STOKER_CUDA_ARCHITECTURES all CACHE STRING
    "The compute capabilities to ship machine code for, such as 80;90, or all")
if(STOKER_CUDA_ARCHITECTURES STREQUAL "all")
  # Machine code for x.0 also runs on x.y, so these cover 7.5 through 12.0. Others compile the PTX.
  set(STOKER_CUDA_ARCHITECTURES 75 80 90 100 120)
endif()

set(STOKER_HAS_CUDA OFF)
if(STOKER_CUDA)
  find_package(CUDAToolkit 13.0 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(STOKER_HAS_CUDA ON)
  elseif(STOKER_CUDA STREQUAL "AUTO")
    message(STATUS "Building without the GPU stage, as there is no CUDA Toolkit 13")
  else()
    message(FATAL_ERROR "STOKER_CUDA is ON, but there is no CUDA Toolkit 13. Put its nvcc on the "
                        "PATH or set CUDAToolkit_ROOT, or build with -DSTOKER_CUDA=OFF.")
  endif()
endif()
if(NOT STOKER_HAS_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
# CMake 3.25 names architectures that CUDA 13 lacks, and has no C++20 flag for it.
set(CMAKE_CUDA_ARCHITECTURES OFF)
# Shared, so that the tests can put their stand-in in its place.
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(STOKER_CUDA_RUNTIME CUDA::cudart)
if(NOT CMAKE_CUDA_COMPILER_LAUNCHER)
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

# All machine code is made from one PTX, which is shipped too, and is what the stand-in runs.
list(TRANSFORM STOKER_CUDA_ARCHITECTURES PREPEND sm_ OUTPUT_VARIABLE machines)
set(flags)
foreach(code IN LISTS machines ITEMS compute_75)
  list(APPEND flags --generate-code=arch=compute_75,code=${code})
endforeach()
list(APPEND flags
  --expt-relaxed-constexpr -lineinfo
  # As on the host, a fused multiply-add is used only where a kernel asks for one.
  --fmad=false
  -Xptxas=-warn-spills,-warn-lmem-usage
  # False alarms about a lambda's template parameter, and a constrained conversion operator.
  --diag-suppress=445,554
  -Xfatbin=-compress-all
  -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers,-Wno-psabi,-ffp-contract=off)
if(STOKER_WERROR)
  list(APPEND flags --Werror=all-warnings)
endif()
# Kernels are optimized in every build, which also lets all builds share their cached objects.
foreach(config DEBUG RELEASE RELWITHDEBINFO MINSIZEREL)
  set(CMAKE_CUDA_FLAGS_${config} "-O2 -DNDEBUG")
endforeach()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
