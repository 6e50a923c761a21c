#pragma once

#include <stoker/core/device.h>
#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker {

/// How an operator has kernels run, such that one `run` serves both devices. A task is a plain
/// struct that describes one sample's work, beside which a kernel declares
///
///   void run(CpuContext&, const Task&);
///   void run(GpuContext&, std::span<const Task>);
///
/// On a GPU the tasks of all samples are collected, and each kind is launched once. A task's
/// `check() const`, if it has one, is then called first, so that its errors name their sample.
class TaskRunner {
 public:
  /// Where the tensors are. On a GPU only tasks may touch their elements, except for per-sample
  /// arguments and the inputs that are `Schema::on_host`.
  virtual Device device() const { return {}; }

  /// Runs `task` after those submitted before it for this sample. On a GPU that is after `run` has
  /// returned, so what it points to on the host must be the operator's, or in `storage()`.
  template <class Task>
  void submit(const Task& task) {
    run_or_enqueue(task, /*is_beside_previous=*/false);
  }

  /// The same for a task that does not depend on the one just submitted, such as the next frame's
  /// or the next region's. On a GPU the two share a launch if they are of one kind.
  template <class Task>
  void submit_beside(const Task& task) {
    run_or_enqueue(task, /*is_beside_previous=*/true);
  }

  /// Host `values` as a task's tensor: themselves on the CPU, and on a GPU a copy made now.
  virtual ConstTensorView to_device(const ConstTensorView& values) { return values; }

  /// For work on the host. What is allocated from its scratchpad is gone when `run` returns.
  virtual CpuContext& cpu() = 0;

  /// Host memory that lasts until the sample's tasks and regions are done. Open no scope on it.
  virtual Scratchpad& storage() = 0;

  /// A task with its type erased.
  struct GpuTask {
    const void* bytes;
    size_t size;
    void (*launch)(GpuContext& gpu, const void* tasks, size_t count);
    bool is_beside_previous;
  };

 protected:
  TaskRunner() = default;
  TaskRunner(const TaskRunner&) = default;
  ~TaskRunner() = default;

  virtual void enqueue(const GpuTask& /*task*/) {}

 private:
  template <class Task>
  void run_or_enqueue(const Task& task, bool is_beside_previous) {
    if (!device().is_gpu()) {
      run(cpu(), task);
      return;
    }
    static_assert(std::is_trivially_copyable_v<Task>);
    if constexpr (requires { task.check(); }) {
      task.check();
    }
    const auto launch = [](GpuContext& gpu, const void* tasks, size_t count) {
      run(gpu, std::span(static_cast<const Task*>(tasks), count));
    };
    enqueue({&task, sizeof(Task), launch, is_beside_previous});
  }
};

}  // namespace stoker
