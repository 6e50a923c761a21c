#pragma once

#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace stoker::emulator {

/// Ends the process on an error, so that it is noticed inside a death test too.
inline void check(cudaError_t code) {
  if (code != cudaSuccess) {
    std::fprintf(stderr, "Unexpected %s\n", cudaGetErrorName(code));
    std::abort();
  }
}

/// Uninitialized device memory.
template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t size) : size_(size) {
    check(cudaMalloc(reinterpret_cast<void**>(&data_), bytes()));
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    check(cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyHostToDevice));
    check(cudaStreamSynchronize(nullptr));
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { check(cudaFree(data_)); }

  T* data() const { return data_; }
  size_t bytes() const { return size_ * sizeof(T); }

  std::vector<T> download(cudaStream_t stream = nullptr) const {
    std::vector<T> values(size_);
    check(cudaMemcpyAsync(values.data(), data_, bytes(), cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};

using DeviceBytes = DeviceArray<uint8_t>;
using Bytes = std::vector<uint8_t>;

class PinnedBytes {
 public:
  PinnedBytes(size_t size, uint8_t value) {
    check(cudaMallocHost(reinterpret_cast<void**>(&data_), size));
    std::fill_n(data_, size, value);
  }
  PinnedBytes(const PinnedBytes&) = delete;
  ~PinnedBytes() { check(cudaFreeHost(data_)); }

  uint8_t* data() const { return data_; }

 private:
  uint8_t* data_ = nullptr;
};

class TestStream {
 public:
  explicit TestStream(unsigned flags = cudaStreamNonBlocking) {
    check(cudaStreamCreateWithFlags(&handle_, flags));
  }
  TestStream(const TestStream&) = delete;
  ~TestStream() { check(cudaStreamDestroy(handle_)); }

  operator cudaStream_t() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

class TestEvent {
 public:
  TestEvent() { check(cudaEventCreate(&handle_)); }
  TestEvent(const TestEvent&) = delete;
  ~TestEvent() { check(cudaEventDestroy(handle_)); }

  operator cudaEvent_t() const { return handle_; }

 private:
  cudaEvent_t handle_ = nullptr;
};

/// Makes later work on `waiter` wait for the work so far on `other`.
inline void follow(cudaStream_t waiter, cudaStream_t other) {
  const TestEvent event;
  check(cudaEventRecord(event, other));
  check(cudaStreamWaitEvent(waiter, event, 0));
}

inline void copy(void* to, const void* from, size_t size, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream));
}

/// Expects `program(true)` to end with a fault that matches, and `program(false)` to run.
inline void expect_caught(const char* fault, void (*program)(bool has_bug)) {
  EXPECT_DEATH(program(true), std::string("GPU emulator: .*") + fault);
  program(false);
}

}  // namespace stoker::emulator
