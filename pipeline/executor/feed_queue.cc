#include <stoker/core/error_context.h>
#include <stoker/pipeline/executor/feed_queue.h>

namespace stoker {

void FeedQueue::check(const Fed& fed, int max_batch_size) const {
  try {
    if (!fed.error && !fed.is_end) {
      check_batch(fed.batch, max_batch_size);
    }
  } catch (...) {
    rethrow_with_context(node_.label());
  }
}

void FeedQueue::push(Fed fed) {
  if (fed.batch.size() > 0) {
    if (fed.batch.layout().empty() && !arguments_.layout.empty()) {
      fed.batch.set_layout(arguments_.layout);
    }
    first_spec_ = first_spec_.value_or(fed.batch.spec());
  }
  queue_.push_back(std::move(fed));
}

void FeedQueue::check_batch(const TensorList& batch, int max_batch_size) const {
  require(batch.size() >= 1 && batch.size() <= max_batch_size, "was fed ", batch.size(),
          " samples, but a batch has from 1 to 'batch_size' (", max_batch_size,
          "); a source of single samples needs batch=False");
  if (arguments_.dtype) {
    require(batch.dtype() == *arguments_.dtype, "was fed ", batch.dtype(), " data, but 'dtype' is ",
            *arguments_.dtype, "; convert the data");
  }
  if (arguments_.ndim) {
    require(batch.rank() == *arguments_.ndim, "was fed samples of shape ", batch[0].shape(),
            ", but 'ndim' or 'layout' says that they have ", *arguments_.ndim,
            " axes; the first axis of a batch counts its samples");
  }
  require(
      batch.layout().empty() || arguments_.layout.empty() || batch.layout() == arguments_.layout,
      "was fed data with the layout ", batch.layout(), ", but 'layout' is ", arguments_.layout);
  if (first_spec_) {
    require(batch.dtype() == first_spec_->dtype && batch.rank() == first_spec_->rank(), "was fed ",
            batch.dtype(), " samples with ", batch.rank(), " axes, after ", first_spec_->dtype,
            " samples with ", first_spec_->rank(), "; keep both the same in every batch");
  }
}

Fed FeedQueue::take() {
  if (queue_.empty()) {
    return *last_;
  }
  Fed fed = std::move(queue_.front());
  queue_.pop_front();
  if (arguments_.repeat_last && !fed.error) {
    last_ = fed;
  }
  return fed;
}

void FeedQueue::clear() {
  queue_.clear();
  last_.reset();
}

}  // namespace stoker
