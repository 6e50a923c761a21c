#include <stoker/kernels/dsp/project.h>

#include <stoker/kernels/dsp/loops.h>
#include <stoker/kernels/dsp/recent.h>

namespace stoker::kernels::dsp {

void run(CpuContext& cpu, const ProjectTask& task) {
  constexpr int64_t kPartSignals = 2048;
  const auto project_plane = [&](const Signals<const float>& in, const Signals<float>& out) {
    for_each_part(
        cpu, in.count, kPartSignals, [&](CpuContext& context, int64_t first, int64_t number) {
          multiply(context.scratchpad(), recent_plan<BandedMatrix>(task.matrix()),
                   in.part(first, number), task.in.shape[task.axis], out.part(first, number));
        });
  };
  for_each_plane(task.in, task.out, task.axis, project_plane);
}

}  // namespace stoker::kernels::dsp
