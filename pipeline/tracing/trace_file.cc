#include <stoker/core/interrupt.h>
#include <stoker/pipeline/tracing/trace_file.h>

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

namespace stoker {
namespace {

namespace fs = std::filesystem;

constexpr int kTraceVersion = 1;
constexpr size_t kBytesPerWrite = size_t{1} << 20;

[[noreturn]] void throw_from_errno() { throw std::system_error(errno, std::generic_category()); }

/// A new file beside its target, which is removed unless it takes that one's place.
class Draft {
 public:
  explicit Draft(const fs::path& target)
      : target_(target),
        path_(target.parent_path() / concat(".stoker-trace-", getpid(), '-', trace_clock())),
        file_(std::fopen(path_.c_str(), "wxe")) {
    if (file_ == nullptr) {
      throw_from_errno();
    }
    // A child that is forked meanwhile would flush its copy of a buffer.
    static_cast<void>(std::setvbuf(file_, nullptr, _IONBF, 0));
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    static_cast<void>(std::fclose(file_));
    unlink(path_.c_str());
  }

  void append(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_) != text.size()) {
      throw_from_errno();
    }
  }

  void publish() {
    // Not every file system has permissions, so this may fail.
    if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
      fchmod(fileno(file_), old.st_mode & ALLPERMS);
    }
    if (fsync(fileno(file_)) != 0 || std::rename(path_.c_str(), target_.c_str()) != 0) {
      throw_from_errno();
    }
  }

 private:
  fs::path target_;
  fs::path path_;
  std::FILE* file_;
};

/// Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const std::string& bytes) {
  return nlohmann::json(bytes).dump(-1, ' ', /*ensure_ascii=*/true,
                                    nlohmann::json::error_handler_t::replace);
}

/// Exact, so that rounding cannot make nested spans overlap.
std::string as_microseconds(int64_t nanoseconds) {
  return concat(nanoseconds / 1000, '.', concat(1000 + nanoseconds % 1000).substr(1));
}

class EventWriter {
 public:
  explicit EventWriter(Draft& draft) : draft_(draft) {}

  void write(const Recorded& recorded) {
    text_ = concat(R"({"traceEvents":[)", '\n', R"({"ph":"M","name":"process_name","pid":)",
                   process_, R"(,"args":{"name":)", json_text(program_invocation_short_name), "}}");
    for (const Track& track : recorded.tracks) {
      write(track);
    }
    if (recorded.dropped > 0) {
      begin_event('i', process_);
      add(R"(,"s":"p","name":"trace cut","ts":)", as_microseconds(recorded.cut_at),
          R"(,"args":{"dropped_events":)", recorded.dropped, "}}");
    }
    add('\n', R"(],"displayTimeUnit":"ns","otherData":{"stoker_trace_version":)", kTraceVersion,
        R"(,"dropped_events":)", recorded.dropped, "}}\n");
    draft_.append(text_);
  }

 private:
  /// The text that all events of one label share.
  struct Shared {
    Activity activity;
    std::string name;
    std::string line;
  };

  template <class... Parts>
  void add(const Parts&... parts) {
    (append_text(text_, parts), ...);
  }

  void begin_event(char phase, int thread) {
    add(",\n", R"({"ph":")", phase, R"(","pid":)", process_, R"(,"tid":)", thread);
  }

  void write(const Track& track) {
    begin_event('M', track.thread_id);
    add(R"(,"name":"thread_name","args":{"name":)", json_text(track.thread_name), "}}");
    std::vector<Shared> labels;
    labels.reserve(track.totals.size());
    for (const Track::Total& total : track.totals) {
      const Label& label = total.label;
      labels.push_back(
          {label.activity,
           concat(R"(,"cat":")", label.activity, R"(","name":)", json_text(label.title())),
           label.line.empty() ? "" : concat(R"(,"line":)", json_text(label.line))});
    }
    // Backwards, so that of two spans that start together the outer one comes first.
    for (size_t left = track.events.size(); left > 0; --left) {
      const Track::Event& event = track.events[left - 1];
      write(event, labels[event.total], track.thread_id);
      if (text_.size() >= kBytesPerWrite) {
        poll_interrupt();
        draft_.append(text_);
        text_.clear();
      }
    }
  }

  void write(const Track::Event& event, const Shared& label, int thread) {
    if (occupies_thread(label.activity)) {
      begin_event('X', thread);
      add(label.name, R"(,"ts":)", as_microseconds(event.start), R"(,"dur":)",
          as_microseconds(event.duration));
      write_arguments(event, label);
      return;
    }
    const std::string id = concat(R"(,"id2":{"local":")", ++intervals_, R"("},"ts":)");
    begin_event('b', thread);
    add(label.name, id, as_microseconds(event.start));
    write_arguments(event, label);
    begin_event('e', thread);
    add(label.name, id, as_microseconds(event.start + event.duration), '}');
  }

  void write_arguments(const Track::Event& event, const Shared& label) {
    add(R"(,"args":{"self_us":)", as_microseconds(event.self), label.line);
    const auto add_number = [&](std::string_view key, int64_t value) {
      if (value != Subject::kNone) {
        add(",\"", key, "\":", value);
      }
    };
    add_number("batch", event.batch);
    add_number("sample", event.sample);
    add_number("index", event.index);
    add_number("elements", event.elements);
    add_number("worker", event.worker);
    if (event.source) {
      if (std::exchange(last_source_, event.source.get()) != event.source.get()) {
        source_text_ = json_text(*event.source);
      }
      add(R"(,"source":)", source_text_);
    }
    add("}}");
  }

  Draft& draft_;
  const int process_ = getpid();
  std::string text_;
  int64_t intervals_ = 0;
  const std::string* last_source_ = nullptr;
  std::string source_text_;
};

}  // namespace

TraceFile::TraceFile(const fs::path& path) {
  require(!path.empty() && path.native().find('\0') == std::string::npos,
          "a trace's file name must not be empty or hold a null character");
  try {
    // The program may change its folder meanwhile. A link's target is replaced, not the link.
    path_ = fs::weakly_canonical(fs::absolute(path));
    require(path_.has_filename() && (!fs::exists(path_) || fs::is_regular_file(path_)),
            "cannot write the trace to \"", path.native(),
            "\": it is a folder, a device or a pipe; name a file");
    // Renaming would get round the file's own protection.
    require(!fs::exists(path_) || access(path_.c_str(), W_OK) == 0, "cannot write the trace to \"",
            path.native(), "\": it is write-protected; name another file");
    const Draft trial(path_);
  } catch (const std::system_error& error) {
    throw ArgumentError("cannot write the trace to \"", path.native(),
                        "\": ", error.code().message(), "; name a file in a writable folder");
  }
}

void TraceFile::write(const Recorded& recorded) const {
  try {
    Draft draft(path_);
    EventWriter(draft).write(recorded);
    draft.publish();
  } catch (const std::system_error& error) {
    throw Error("cannot write the trace to \"", path_.native(), "\": ", error.code().message(),
                "; name a file in a writable folder with room, or record fewer events");
  }
}

}  // namespace stoker
