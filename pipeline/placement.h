#pragma once

#include <stoker/core/enum_names.h>
#include <stoker/pipeline/node.h>

// Decides where a call runs, by one rule for graphs and eager calls.

namespace stoker {

/// The argument `device`.
enum class DeviceChoice { Cpu, Gpu, Mixed };

std::span<const EnumName> enum_names(DeviceChoice);

struct Placement {
  enum class Move {
    None,
    Upload,
    /// Anything but a scalar, or a value that depends on no data, is the error `mismatch`.
    UploadParameter,
    Download,
  };

  /// Throws `ArgumentError` if the call cannot be made. `devices` has that of each of the node's
  /// inputs. In a graph, which has one GPU, the index means nothing and `names_indices` is false.
  Placement(const Node& node, std::span<const Device> devices, std::optional<DeviceChoice> choice,
            bool names_indices);

  /// The GPU of the operands, or else that of an input whose elements go unread, or else the host.
  Device input_device;
  bool runs_on_gpu = false;
  /// It runs on the CPU, and its outputs are then uploaded.
  bool uploads_outputs = false;
  /// What each input needs.
  std::vector<Move> moves;
  /// For each input, what to say if it may not be moved.
  std::vector<std::string> mismatches;
};

}  // namespace stoker
