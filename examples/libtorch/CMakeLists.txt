# cmake -B build -DCMAKE_PREFIX_PATH="STOKER_PREFIX;TORCH_FOLDER" && cmake --build build
#
# TORCH_FOLDER is an unpacked LibTorch, or the folder of Python's `torch` package.

cmake_minimum_required(VERSION 3.25)
project(TrainWithLibTorch LANGUAGES CXX)

find_package(Stoker 0.1 REQUIRED)
add_executable(train train.cc)
target_link_libraries(train PRIVATE Stoker::stoker)

# find_package(Torch) works too, but a CUDA build of it then demands the toolkit that it was made by.
find_path(TORCH_INCLUDE_DIR ATen/ATen.h REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(TORCH_C10_LIBRARY c10 REQUIRED)
target_include_directories(train SYSTEM PRIVATE ${TORCH_INCLUDE_DIR})
target_link_libraries(train PRIVATE ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
