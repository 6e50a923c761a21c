add_executable(trainer trainer.cc)
target_link_libraries(trainer PRIVATE Stoker::stoker)

# The project in libtorch/ builds this. Here it only gives the linter a compile command.
add_library(libtorch_example OBJECT EXCLUDE_FROM_ALL libtorch/train.cc)
target_link_libraries(libtorch_example PRIVATE Stoker::stoker)
target_include_directories(libtorch_example SYSTEM PRIVATE ${Python_SITEARCH}/torch/include)
