#include "emulator/runtime/device.h"

#include "emulator/runtime/errors.h"

namespace stoker::emulator {

void require_device(int device) {
  require(device >= 0 && device < kDeviceCount, cudaErrorInvalidDevice);
}

ContextStack& ContextStack::of_this_thread() {
  thread_local ContextStack stack;
  return stack;
}

void ContextStack::replace_top(int device) {
  if (depth_ > 0) {
    pop();
  }
  push(device);
}

void ContextStack::push(int device) {
  if (depth_ == devices_.size()) {
    fail("A thread keeps pushing contexts without popping them.");
  }
  devices_[depth_++] = device;
}

int ContextStack::pop() {
  require(depth_ > 0, cudaErrorDeviceUninitialized);
  return devices_[--depth_];
}

int current_device() {
  ContextStack& stack = ContextStack::of_this_thread();
  if (stack.top() == ContextStack::kNone) {
    stack.push(0);
  }
  return stack.top();
}

}  // namespace stoker::emulator
