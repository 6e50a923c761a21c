#include <stoker/operators/define.h>

namespace stoker::operators {

struct ExternalSource : FeedArguments {
  static void describe(Schema<ExternalSource>& schema) {
    schema.doc("Yields the batches that are fed to the pipeline under this node's `name`.")
        .arg("dtype", &FeedArguments::dtype, "The dtype that every batch must have.")
        .arg("ndim", &FeedArguments::ndim, "The number of axes that every sample must have.")
        .arg("layout", &FeedArguments::layout, "Names for the axes of a sample.")
        .arg("blocking", &FeedArguments::blocking,
             "When nothing was fed, wait for another thread to feed instead of failing.")
        .arg("repeat_last", &FeedArguments::repeat_last,
             "When nothing new was fed, use the last batch again.")
        .arg("no_copy", &FeedArguments::no_copy,
             "Use the fed memory in place. It must not change until the batch, and any output "
             "that passes it through, is done with.")
        .hints({"cuda_stream", "use_copy_kernel", "prefetch_queue_depth"});
  }

  void validate() {
    if (ndim) {
      require(*ndim >= 0 && *ndim <= kMaxRank, "'ndim' must be from 0 to ", kMaxRank, ", but is ",
              *ndim);
      check_layout(layout, *ndim);
    } else if (!layout.empty()) {
      ndim = layout.size();
    }
  }

  std::optional<TensorSpec> infer() const {
    // Without a declared layout, each batch may bring its own.
    if (!dtype || !ndim || (layout.empty() && *ndim > 0)) {
      return std::nullopt;
    }
    return TensorSpec{*dtype, Shape::filled(*ndim, kUnknownExtent), layout};
  }
};

template OperatorSchema schema_of<ExternalSource>(std::string_view);

}  // namespace stoker::operators
