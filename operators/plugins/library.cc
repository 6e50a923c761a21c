#include <stoker/core/error_context.h>
#include <stoker/core/process.h>
#include <stoker/core/strings.h>
#include <stoker/operators/builtin.h>
#include <stoker/operators/plugins/library.h>
#include <stoker/operators/plugins/shared_object.h>
#include <stoker/operators/plugins/stamp.h>

#include <cxxabi.h>
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <mutex>
#include <set>

namespace stoker {
namespace operators {
namespace {

/// A library that has been opened. None is ever closed: its operators, and the exceptions that it
/// threw, point into it.
struct Plugin {
  std::string path;
  FileVersion version;
  void* handle = nullptr;
  /// Empty until its registration has succeeded.
  std::optional<Registry> offered;
  bool is_added = false;
};

/// Recursive, since a plugin may load another while it registers.
struct PluginsMutex : std::recursive_mutex {};

std::list<Plugin>& opened_plugins() {
  static auto* const plugins = new std::list<Plugin>;
  return *plugins;
}

void check_stamp(const SharedObject& library) {
  std::string stamp = library.section(STOKER_PLUGIN_SECTION);
  stamp.resize(std::min<size_t>(stamp.find('\0'), std::min<size_t>(stamp.size(), 200)));
  require(!stamp.empty(),
          "it is not a Stoker plugin, as none of its sources has STOKER_PLUGIN (a plugin for DALI "
          "must be ported)");
  const std::string_view release = std::string_view(stamp).substr(0, stamp.find(' '));
  require(release == STOKER_VERSION_STRING, "it was built for Stoker ", release,
          ", but this is " STOKER_VERSION_STRING "; build it again against this release");
  require(stamp == STOKER_PLUGIN_STAMP, "it was built with", stamp.substr(release.size()),
          ", but Stoker with " STOKER_STANDARD_LIBRARY
          ", and their C++ types differ; build it again as Stoker was");
}

/// Stoker launches a plugin's kernels, so they must be registered with the runtime that it uses.
void check_cuda_runtime(const SharedObject& library) {
  require(
      !library.has_section(".nv_fatbin") ||
          library.section(".dynstr").find("libcudart.so") != std::string::npos,
      "it has CUDA kernels, but is not linked to the shared CUDA runtime; build it with CMake's "
      "stoker_add_plugin, or link it with nvcc's --cudart=shared");
}

/// The system loader's last error, with a remedy if it is a common one.
std::string loader_error() {
  const std::string cause = dlerror();
  constexpr std::string_view kUndefined = "undefined symbol: ";
  if (const size_t place = cause.find(kUndefined); place != std::string::npos) {
    const std::string symbol = cause.substr(place + kUndefined.size());
    const std::unique_ptr<char, void (*)(void*)> readable(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    return concat("it uses ", readable ? readable.get() : symbol.c_str(),
                  ", which nothing defines; add the source or library that does to its build");
  }
  const bool lacks_library = cause.find("cannot open shared object") != std::string::npos;
  return concat(cause, lacks_library
                           ? "; install that library, or add its folder to LD_LIBRARY_PATH"
                           : "; build it again on this machine");
}

Plugin& open_library(const std::string& path, bool has_global_symbols) {
  std::error_code ignored;
  require(std::filesystem::status(path, ignored).type() != std::filesystem::file_type::not_found,
          "there is no such file; build the plugin, and give the path of its .so file");
  const InputFile file(path);
  const SharedObject library(file);
  check_stamp(library);
  check_cuda_runtime(library);

  // The system's loader would search for a bare name, and knows a library that it has by its path.
  const std::string whole_path = std::filesystem::canonical(path);
  std::list<Plugin>& plugins = opened_plugins();
  const auto earlier = std::ranges::find(plugins, whole_path, &Plugin::path);
  require(earlier == plugins.end() || earlier->version == file.version(),
          "it has changed since this process opened it, and a library cannot be replaced; start "
          "the process again");

  void* handle =
      dlopen(whole_path.c_str(), RTLD_NOW | (has_global_symbols ? RTLD_GLOBAL : RTLD_LOCAL));
  if (handle == nullptr) {
    throw ArgumentError(loader_error());
  }
  const auto known = std::ranges::find(plugins, handle, &Plugin::handle);
  return known != plugins.end() ? *known
                                : plugins.emplace_back(Plugin{whole_path, file.version(), handle});
}

bool is_lower_case_word(std::string_view word) {
  return word.find_first_of("abcdefghijklmnopqrstuvwxyz") == 0 &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

/// Where the operator `name` of the default registry came from.
std::string owner_of(const std::string& name) {
  for (const Plugin& plugin : opened_plugins()) {
    if (plugin.is_added && std::ranges::binary_search(plugin.offered->names(), name)) {
      return concat("the plugin \"", plugin.path, '"');
    }
  }
  return "Stoker";
}

/// In Python a name is an operator or a group, and so "a" leaves no room for "a.b".
bool names_clash(const std::string& one, const std::string& other) {
  return (one + '.').starts_with(other + '.') || (other + '.').starts_with(one + '.');
}

void check_argument_names(const OperatorSchema& schema) {
  std::set<std::string_view> taken{
      "bytes_per_sample_hint", "device", "hints", "name", "out", "preserve", "seed"};
  for (const ArgumentSchema& argument : schema.arguments) {
    require(taken.insert(argument.name).second, "its operator '", schema.name,
            "' has an argument '", argument.name,
            "', a name that it or every operator has already; rename it");
  }
}

void check_names(const Registry& offered) {
  const std::vector<std::string> names = offered.names();
  require(!names.empty(), "it registers no operator; call registry.add in its STOKER_PLUGIN");
  const std::vector<std::string> taken = default_registry().names();
  for (const std::string& name : names) {
    require(std::ranges::all_of(split_text(name, '.'), is_lower_case_word), excerpt(name),
            " cannot name an operator; use lower-case words and dots, as in \"my_team.auto_crop\"");
    check_argument_names(offered.find(name));
    for (const std::string& other : names) {
      require(other == name || !names_clash(name, other), "its operators '", name, "' and '", other,
              "' clash, as a group cannot be an operator too; rename one");
    }
    for (const std::string& other : taken) {
      if (names_clash(name, other)) {
        throw ArgumentError("its operator '", name, "' clashes with '", other, "' of ",
                            owner_of(other), "; rename it, best within a group of your own");
      }
    }
  }
}

/// Nothing of a registration that throws is kept.
Registry run_registration(void* handle) {
  const auto entry = reinterpret_cast<void (*)(Registry&)>(dlsym(handle, "stoker_plugin_register"));
  require(entry != nullptr, "it hides the symbol stoker_plugin_register; let its linker export it");
  Registry offered;
  try {
    entry(offered);
  } catch (...) {
    rethrow_with_context("its STOKER_PLUGIN failed");
  }
  return offered;
}

Plugin& open_checked(const std::string& path, bool has_global_symbols) {
  require(path.find('\0') == std::string::npos, "the plugin's path ", excerpt(path),
          " has a NUL character");
  const std::string context = concat("cannot load the plugin \"", path, '"');
  try {
    Plugin& plugin = open_library(path, has_global_symbols);
    if (!plugin.offered) {
      plugin.offered = run_registration(plugin.handle);
    }
    if (!plugin.is_added) {
      check_names(*plugin.offered);
    }
    return plugin;
  } catch (const DataError& error) {  // Which would say that a sample is bad.
    throw ArgumentError(context, ": ", error.what());
  } catch (...) {
    rethrow_with_context(context);
  }
}

}  // namespace

const Registry& open_plugin(const std::string& path, bool has_global_symbols) {
  const std::lock_guard lock(per_process<PluginsMutex>());
  return *open_checked(path, has_global_symbols).offered;
}

}  // namespace operators

std::vector<std::string> load_plugin(const std::string& path) {
  const std::lock_guard lock(per_process<operators::PluginsMutex>());
  operators::Plugin& plugin = operators::open_checked(path, /*has_global_symbols=*/false);
  if (!plugin.is_added) {
    default_registry().add_all(*plugin.offered);
    plugin.is_added = true;
  }
  return plugin.offered->names();
}

}  // namespace stoker
