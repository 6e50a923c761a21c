#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kAudioOperators = {};

std::vector<Builtin> audio_operators() { return kAudioOperators; }

}  // namespace stoker::operators
