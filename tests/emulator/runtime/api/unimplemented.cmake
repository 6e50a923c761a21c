# Writes `path`: C source with a weak definition of every function of the real runtime, which ends
# the process with that function's name. PyTorch cannot be loaded unless they all exist.
function(stoker_write_unimplemented_functions path)
  execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${CUDA_cudart_LIBRARY}
                  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " _*cuda[A-Za-z0-9_]+" names "${symbols}")
  list(TRANSFORM names STRIP)
  set(source "void fail_as_unimplemented(const char* function);\n")
  foreach(name IN LISTS names)
    string(APPEND source
           "__attribute__((weak)) void ${name}(void) { fail_as_unimplemented(__func__); }\n")
  endforeach()
  file(CONFIGURE OUTPUT ${path} CONTENT "${source}")
endfunction()
