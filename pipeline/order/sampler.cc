#include <stoker/core/hash.h>
#include <stoker/core/permutation.h>
#include <stoker/pipeline/order/sampler.h>

namespace stoker {
namespace {

class InOrder final : public Sampler {
 public:
  explicit InOrder(int64_t size) : size_(size) {}

  int64_t length() const override { return size_; }
  int64_t index_at(int64_t /*epoch*/, int64_t position) const override { return position; }
  bool interleaves_shards() const override { return false; }
  uint64_t fingerprint() const override { return derive_key(size_, "in order"); }

 private:
  int64_t size_;
};

class Shuffled final : public Sampler {
 public:
  Shuffled(int64_t size, uint64_t key) : size_(size), key_(key) {}

  int64_t length() const override { return size_; }
  int64_t index_at(int64_t epoch, int64_t position) const override {
    return Permutation(size_, derive_key(key_, epoch))[position];
  }
  bool interleaves_shards() const override { return true; }
  uint64_t fingerprint() const override { return derive_key(derive_key(size_, "shuffled"), key_); }

 private:
  int64_t size_;
  uint64_t key_;
};

}  // namespace

std::shared_ptr<const Sampler> make_sampler(int64_t size, const ReaderArguments& arguments,
                                            uint64_t key, int /*batch_size*/) {
  if (arguments.is_shuffled()) {
    return std::make_shared<Shuffled>(size, key);
  }
  return std::make_shared<InOrder>(size);
}

}  // namespace stoker
