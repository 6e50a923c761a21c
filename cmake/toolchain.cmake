# Language level, warnings, sanitizers and the compiler cache.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(cxx_flags
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi
  -fno-semantic-interposition
  # A fused multiply-add is used only where a kernel asks for one, so scalar code such as crop
  # geometry and random numbers gives the same bits on every processor.
  -ffp-contract=off
  -fno-math-errno)
if(STOKER_WERROR)
  list(APPEND cxx_flags -Werror)
endif()

if(STOKER_SANITIZE)
  # A target opts out with the property STOKER_UNSANITIZED.
  set(is_sanitized "$<NOT:$<BOOL:$<TARGET_PROPERTY:STOKER_UNSANITIZED>>>")
  foreach(flag -fsanitize=${STOKER_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    list(APPEND cxx_flags "$<${is_sanitized}:${flag}>")
  endforeach()
  add_link_options("$<${is_sanitized}:-fsanitize=${STOKER_SANITIZE}>")
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>")

find_program(STOKER_CCACHE ccache)
if(STOKER_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let every checkout share one cache, in builds with debug information too.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${STOKER_CCACHE})
endif()
