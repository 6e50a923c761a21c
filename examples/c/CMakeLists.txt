cmake_minimum_required(VERSION 3.25)
project(ReadBatches LANGUAGES C)

find_package(Stoker 0.1 REQUIRED)

add_executable(read_batches read_batches.c)
target_link_libraries(read_batches PRIVATE Stoker::stoker)
set_target_properties(read_batches PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
