#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/jpeg_codec.h>
#include <stoker/kernels/jpeg/index_cache.h>
#include <stoker/kernels/jpeg/store/index_store.h>
#include <stoker/operators/jpeg_index.h>
#include <stoker/operators/storage/input_file.h>

#include <algorithm>
#include <future>

namespace stoker::jpeg_index {
namespace {

namespace jpeg = kernels::jpeg;

constexpr std::chrono::milliseconds kProgressInterval{50};

/// Stops its threads when it is destroyed.
class Build {
 public:
  explicit Build(std::span<const File> files)
      : files_(files), lost_before_(store_ ? store_->lost_count() : 0) {}
  ~Build() { stop(); }

  BuildReport run(const BuildOptions& options) {
    const int64_t threads = options.num_threads > 0 ? options.num_threads : available_cpus();
    try {
      while (std::ssize(workers_) < std::min(threads, std::ssize(files_))) {
        workers_.push_back(std::async(std::launch::async, [this] { work(); }));
      }
    } catch (const std::system_error& error) {
      throw Error("cannot start ", threads, " threads: ", error.what(), "; lower 'num_threads'");
    }
    const auto report_progress = [&] {
      if (options.progress) {
        options.progress(done_, std::ssize(files_));
      }
    };
    for (std::future<void>& worker : workers_) {
      while (worker.wait_for(kProgressInterval) == std::future_status::timeout) {
        report_progress();
      }
      worker.get();
    }
    if (store_) {
      store_->flush();
      // Pipelines may have lost some meanwhile too.
      report_.not_kept = std::min(store_->lost_count() - lost_before_, report_.indexed);
      report_.indexed -= report_.not_kept;
    }
    report_progress();
    std::ranges::sort(report_.bad_files, {}, &BuildReport::BadFile::position);
    return std::move(report_);
  }

 private:
  /// The count that a file adds to.
  using Outcome = int64_t BuildReport::*;

  void stop() { next_ = std::ssize(files_); }

  void work() {
    Scratchpad scratch{BufferPool()};
    for (int64_t position = next_++; position < std::ssize(files_); position = next_++) {
      try {
        const Scratchpad::Scope scope(scratch);
        const Outcome outcome = index_file(scratch, files_[position]);
        const std::scoped_lock lock(mutex_);
        ++(report_.*outcome);
      } catch (const DataError& error) {
        const std::scoped_lock lock(mutex_);
        report_.bad_files.push_back({position, error.what()});
      } catch (...) {
        stop();
        throw;
      }
      ++done_;
    }
  }

  Outcome index_file(Scratchpad& scratch, const File& file) {
    const kernels::Bytes contents = file.contents ? *file.contents : read(scratch, file.path);
    try {
      return index_contents(scratch, contents);
    } catch (DataError& error) {
      error.add_context(file.path);
      throw;
    }
  }

  static kernels::Bytes read(Scratchpad& scratch, const std::string& path) {
    require(path.find('\0') == std::string::npos, "a path has a NUL in its name");
    const operators::InputFile file(path);
    const std::span contents = scratch.allocate<uint8_t>(file.whole_size());
    file.read_all(std::as_writable_bytes(contents));
    return contents;
  }

  Outcome index_contents(Scratchpad& scratch, kernels::Bytes contents) {
    const kernels::ImageHeader header = kernels::read_image_header(contents);
    if (&kernels::find_image_codec(contents) != &kernels::kJpegCodec) {
      return &BuildReport::not_jpeg;
    }
    const auto key = jpeg::FileKey::of(contents);
    // With a directory, what only this process has in memory is not yet shared.
    if (store_ ? store_->find(key) : cache_.find(key)) {
      return &BuildReport::already_indexed;
    }
    const jpeg::Index index = kernels::index_jpeg(scratch, contents, header);
    if (!store_) {
      return cache_.keep(key, index) ? &BuildReport::indexed : &BuildReport::not_kept;
    }
    store_->add(key, std::make_shared<std::vector<jpeg::IndexEntry>>(index.begin(), index.end()),
                /*may_wait=*/true);
    return &BuildReport::indexed;
  }

  const std::span<const File> files_;
  jpeg::IndexCache& cache_ = jpeg::IndexCache::of_process();
  const std::shared_ptr<jpeg::IndexStore> store_ = cache_.store();
  const int64_t lost_before_;
  std::atomic<int64_t> next_ = 0;
  std::atomic<int64_t> done_ = 0;
  std::mutex mutex_;
  BuildReport report_;
  /// Last, so that they are waited for first.
  std::vector<std::future<void>> workers_;
};

}  // namespace

BuildReport build(std::span<const File> files, const BuildOptions& options) {
  require(options.num_threads >= 0, "'num_threads' is ", options.num_threads,
          "; give a positive number, or 0 for all CPUs");
  return Build(files).run(options);
}

}  // namespace stoker::jpeg_index
