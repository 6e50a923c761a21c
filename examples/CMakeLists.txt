add_executable(trainer trainer.cc)
target_link_libraries(trainer PRIVATE Stoker::stoker)
