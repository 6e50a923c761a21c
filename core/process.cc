#include <stoker/core/process.h>

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

namespace stoker {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int>::max();

std::atomic<unsigned> forks_so_far{0};

int64_t affinity_cpus() {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof(mask), &mask) == 0) {
    return CPU_COUNT(&mask);
  }
  return std::thread::hardware_concurrency();
}

/// Reading fails where there is no limit: the file is missing, or it says "max".
int64_t quota_cpus(std::istream& quota_file, std::istream& period_file) {
  int64_t quota = 0;
  int64_t period = 0;
  if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
    return (quota + period - 1) / period;
  }
  return kUnlimited;
}

int64_t cgroup_v1_cpus() {
  std::ifstream quota("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  std::ifstream period("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  return quota_cpus(quota, period);
}

/// The tightest quota of this process's group and its ancestors.
int64_t cgroup_v2_cpus() {
  std::ifstream groups("/proc/self/cgroup");
  std::string group;
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::/")) {
      group = line.substr(3);
    }
  }
  int64_t cpus = kUnlimited;
  while (true) {
    std::ifstream limit("/sys/fs/cgroup" + group + "/cpu.max");
    cpus = std::min(cpus, quota_cpus(limit, limit));
    if (group.empty()) {
      return cpus;
    }
    group.erase(group.rfind('/'));
  }
}

}  // namespace

int available_cpus() {
  const int64_t cpus = std::min({affinity_cpus(), cgroup_v1_cpus(), cgroup_v2_cpus()});
  return static_cast<int>(std::max<int64_t>(cpus, 1));
}

ProcessStamp::ProcessStamp() : forks_(forks_so_far.load(std::memory_order_relaxed)) {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { forks_so_far.fetch_add(1); });
}

bool ProcessStamp::is_inherited() const {
  return forks_ != forks_so_far.load(std::memory_order_relaxed);
}

}  // namespace stoker
