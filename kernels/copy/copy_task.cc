#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/copy/parallel_copy.h>

namespace stoker::kernels {

void run(CpuContext& cpu, const CopyTask& task) { parallel_copy(cpu, task.in, task.out); }

}  // namespace stoker::kernels
