#pragma once

#include <functional>
#include <string>

namespace stoker {

/// Something the user should know that does not stop the work.
struct Warning {
  enum class Kind {
    General,
    Resize,  ///< An `out` tensor that had elements was given another shape.
  };

  std::string message;
  Kind kind = Kind::General;
};

using WarningHandler = std::function<void(const Warning&)>;

/// Hands `warning` to the current handler, on the calling thread.
void warn(const Warning& warning);

/// Replaces the process's handler and returns the old one. An empty handler prints to standard
/// error. A handler may be called from any thread.
WarningHandler set_warning_handler(WarningHandler handler);

}  // namespace stoker
