#pragma once

#include <driver_types.h>

#include <map>

#include "emulator/runtime/operation.h"

namespace stoker::emulator {

/// A place in the order of operations, which the host can ask about: the end of a stream, or what
/// an event recorded.
struct Marker {
  int device = 0;
  Clock clock;
  /// How often in a row the host was told that it is not reached.
  int refused_queries = 0;
};

enum class StreamKind { Legacy, Blocking, NonBlocking };

struct Stream : Marker {
  /// Also the value of its handle.
  StreamId id = 0;
  StreamKind kind = StreamKind::Blocking;
  bool is_destroyed = false;
};

/// The streams and events, and the order that their handles imply. A handle is never reused, and
/// one that is not live is refused.
class Streams {
 public:
  Streams();

  Stream& create_stream(int device, StreamKind kind);

  /// Its queued work still counts, until `forget_destroyed` finds it done.
  void destroy_stream(cudaStream_t handle);
  void forget_destroyed(OperationId oldest_queued);

  /// The handles of default streams mean those of the current device.
  Stream& stream(cudaStream_t handle);

  /// The stream, about to be given work: it now waits for the streams that it implicitly follows.
  Stream& stream_for_work(cudaStream_t handle);

  /// Covers all work queued on the device so far.
  Clock device_clock(int device) const;

  cudaEvent_t create_event(int device);
  void destroy_event(cudaEvent_t handle);
  Marker& event(cudaEvent_t handle);

  /// Makes an event stand for `clock`. Refuses an event of another device.
  void record_event(cudaEvent_t handle, int device, const Clock& clock);

 private:
  Stream& per_thread_stream(int device);

  std::map<StreamId, Stream> streams_;
  std::map<cudaEvent_t, Marker> events_;
  uint64_t next_handle_;
};

}  // namespace stoker::emulator
