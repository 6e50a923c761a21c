#include <stoker/pipeline/tensor_list_copy.h>

#include <cstring>

namespace stoker {
namespace {

void check_matching(const TensorList& from, const TensorList& to) {
  require(from.size() == to.size(), "cannot copy a batch of ", from.size(), " samples to one of ",
          to.size());
  require(from.dtype() == to.dtype(), "cannot copy a batch of ", from.dtype(), " to one of ",
          to.dtype());
  for (int index = 0; index < from.size(); ++index) {
    require(from[index].shape() == to[index].shape(), "cannot copy sample ", index, " of shape ",
            from[index].shape(), " to one of shape ", to[index].shape());
    require(!to[index].is_read_only(), "cannot copy to sample ", index, ", which is read-only");
  }
}

}  // namespace

void copy_samples(const TensorList& from, const TensorList& to, Transfer transfer) {
  check_matching(from, to);
  int first = 0;
  int64_t run_bytes = 0;
  const auto flush = [&] {
    if (run_bytes > 0) {
      transfer(to[first].memory().get(), from[first].memory().get(), run_bytes);
    }
  };
  for (int index = 0; index < from.size(); ++index) {
    const int64_t bytes = from[index].view().size_bytes();
    if (bytes == 0) {
      continue;  // Wherever it points, it does not end a run.
    }
    if (!lies_at(from[index].memory(), from[first].memory(), run_bytes) ||
        !lies_at(to[index].memory(), to[first].memory(), run_bytes)) {
      flush();
      first = index;
      run_bytes = 0;
    }
    run_bytes += bytes;
  }
  flush();
}

void copy_samples(const TensorList& from, const TensorList& to) {
  require(!from.device().is_gpu() && !to.device().is_gpu(), "cannot copy a batch on ",
          from.device(), " to one on ", to.device(), " through host memory; use to()");
  copy_samples(from, to, [](std::byte* out, const std::byte* in, int64_t bytes) {
    std::memcpy(out, in, static_cast<size_t>(bytes));
  });
}

}  // namespace stoker
