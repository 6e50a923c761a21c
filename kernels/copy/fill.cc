#include <stoker/kernels/copy/fill.h>

#include <stoker/kernels/copy/strided_copy.h>

namespace stoker::kernels {

void FillTask::for_each_slab(FunctionRef<void(const CopyTask&)> visit) const {
  const int rank = out.shape.rank();
  StridedView repeated(values.data, values.dtype, out.shape, Strides::filled(rank, 0));
  if (values.size() != 1) {
    repeated.strides[axis] = size_of(values.dtype);
  }

  // Peels the slabs on both sides of `kept` off one axis after another.
  Box rest = Box::whole(out.shape);
  for (int peeled = 0; peeled < rank; ++peeled) {
    const auto fill_slab = [&](int64_t begin, int64_t end) {
      rest.start[peeled] = begin;
      rest.shape[peeled] = end - begin;
      if (begin < end) {
        visit({repeated.crop(rest), out.crop(rest)});
      }
    };
    fill_slab(0, kept.start[peeled]);
    fill_slab(kept.end(peeled), out.shape[peeled]);
    rest.start[peeled] = kept.start[peeled];
    rest.shape[peeled] = kept.shape[peeled];
  }
}

void run(CpuContext& /*cpu*/, const FillTask& task) {
  task.for_each_slab([](const CopyTask& slab) { copy(slab.in, slab.out); });
}

}  // namespace stoker::kernels
