# The stand-in CUDA runtime. It is a test tool, and is never installed.

# Optimized and unsanitized in every build: it is too slow otherwise, and maps memory itself.
function(stoker_configure_emulator_part target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${target} PRIVATE -O2)
  set_target_properties(${target} PROPERTIES STOKER_UNSANITIZED ON)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS ptx/*.cc)
if(sources)
  add_library(emulator_ptx STATIC ${sources})
  stoker_configure_emulator_part(emulator_ptx)
endif()
