#include "emulator/ptx/decode/decoder.h"

#include <algorithm>
#include <map>
#include <vector>

#include "emulator/ptx/decode/block_order.h"
#include "emulator/ptx/decode/operation.h"
#include "emulator/ptx/ops/ops.h"
#include "emulator/ptx/syntax/parser.h"

namespace stoker::emulator::ptx {
namespace {

using Ending = BasicBlock::Ending;

/// A fault that already names its instruction, and so passes through the calls around it.
class DecodingFault : public Fault {
 public:
  using Fault::Fault;
};

void trap(Warp&, const Instruction&, LaneMask lanes) {
  fail_lane(first_lane(lanes), "It ran `trap`.");
}

void fail_assertion(Warp&, const Instruction&, LaneMask lanes) {
  fail_lane(first_lane(lanes), "An assertion failed.");
}

/// Follows the structure of a kernel: scopes, labels, branches and calls.
class Decoder {
 public:
  Decoder(const ModuleText& module, Program& program)
      : module_(module), program_(program), builder_(program), storage_(module, builder_) {}

  void decode_kernel(const Function& kernel) {
    Scope parameters(storage_, nullptr);
    uint64_t end = 0;
    for (const Declaration& parameter : kernel.parameters) {
      const uint64_t offset = round_up(end, parameter.alignment);
      program_.parameters.push_back({offset, parameter.size});
      parameters.bind(parameter.name, {Space::Parameter, Value::of(offset)});
      end = offset + parameter.size;
    }
    inline_function(kernel, parameters);
    builder_.end_block(Ending::Exit, {}, {});
    order_blocks(program_.blocks);
  }

 private:
  struct Call {
    const Function* function;
    uint32_t return_block;
    /// The source line that made the call.
    uint32_t source;
  };

  void inline_function(const Function& function, Scope& parameters) {
    const auto [body, is_new] = bodies_.try_emplace(&function);
    if (is_new) {
      body->second = parse_body(function);
    }
    calls_.push_back({&function, builder_.new_block(), source_});
    decode(body->second, parameters);
    builder_.begin_block(calls_.back().return_block);
    source_ = calls_.back().source;
    calls_.pop_back();
  }

  void decode(const Body& body, Scope& outer) {
    Scope scope(storage_, &outer);
    for (const Statement& statement : body.statements) {
      const auto* label = std::get_if<Label>(&statement.content);
      if (label && label->targets.empty()) {
        scope.bind_label(label->name, {builder_.new_block()});
      }
    }
    for (const Statement& statement : body.statements) {
      std::visit([&](const auto& content) { decode(content, scope); }, statement.content);
    }
  }

  void decode(const Declaration& declaration, Scope& scope) { scope.declare(declaration); }

  void decode(const Label& label, Scope& scope) {
    if (label.targets.empty()) {
      return builder_.begin_block(scope.find_label(label.name).front());
    }
    std::vector<uint32_t> blocks;
    blocks.reserve(label.targets.size());
    for (const std::string_view target : label.targets) {
      blocks.push_back(scope.find_label(target).front());
    }
    scope.bind_label(label.name, blocks);
  }

  void decode(const Location& location, Scope&) {
    uint32_t caller = calls_.back().source;
    if (location.inlined_at) {
      const auto known = latest_sources_.find(*location.inlined_at);
      caller =
          known != latest_sources_.end() ? known->second : add_source(*location.inlined_at, caller);
    }
    source_ = add_source(location.position, caller);
  }

  uint32_t add_source(const SourcePosition& position, uint32_t caller) {
    const auto file = module_.files.find(position.file);
    return latest_sources_[position] = program_.sources.add(
               file == module_.files.end() ? "?" : file->second, position.line, caller);
  }

  void decode(const InstructionText& text, Scope& scope) {
    const Origin origin{text.line, source_};
    try {
      builder_.begin_instruction(origin);
      Operation op(text, scope, builder_);
      if (text.guard) {
        decode_guarded(op, *text.guard);
      } else {
        decode_unguarded(op);
      }
      op.take("uni");
      op.check_modifiers();
    } catch (const DecodingFault&) {
      throw;
    } catch (const Fault& fault) {
      throw DecodingFault(concat("Cannot decode `", text.opcode, "` of ", program_.name, " at ",
                                 program_.sources.describe(origin), ": ", fault.what(), "."));
    }
  }

  void decode_guarded(Operation& op, const Argument& guard) {
    const bool is_branch = op.name() == "bra";
    const uint32_t taken = is_branch ? targets(op, 0).front() : builder_.new_block();
    const uint32_t next = builder_.new_block();
    builder_.end_block(Ending::Branch, op.read(op.scope().find(guard.name).value),
                       guard.is_negated ? std::vector{taken, next} : std::vector{next, taken});
    if (!is_branch) {
      builder_.begin_block(taken);
      decode_unguarded(op);
    }
    builder_.begin_block(next);
  }

  void decode_unguarded(Operation& op) {
    if (op.name() == "bra") {
      builder_.end_block(Ending::Jump, {}, targets(op, 0));
    } else if (op.name() == "brx" && op.take("idx")) {
      builder_.end_block(Ending::Table, op.read(op[0]), targets(op, 1));
    } else if (op.name() == "ret") {
      builder_.end_block(Ending::Jump, {}, {calls_.back().return_block});
    } else if (op.name() == "exit") {
      builder_.end_block(Ending::Exit, {}, {});
    } else if (op.name() == "trap") {
      builder_.add({trap});
    } else if (op.name() == "call") {
      decode_call(op);
    } else {
      decode_operation(op);
    }
  }

  static const std::vector<uint32_t>& targets(Operation& op, size_t argument) {
    return op.scope().find_label(op.argument(argument).name);
  }

  void decode_call(Operation& op) {
    const size_t callee = op.argument(0).kind == Argument::Kind::List ? 1 : 0;
    const std::string_view name = op.argument(callee).name;
    if (name == "__assertfail") {
      return builder_.add({fail_assertion});
    }
    const auto found = module_.functions.find(name);
    if (found == module_.functions.end() || !found->second.body) {
      fail("`", name, "` is not a function that this module defines");
    }
    const Function& function = found->second;
    if (std::ranges::count(calls_, &function, &Call::function) != 0) {
      fail("recursion is not supported");
    }
    Scope parameters(storage_, nullptr);
    const auto bind = [&](const std::vector<Declaration>& formal, size_t argument) {
      if (!formal.empty() && op.elements(argument).size() != formal.size()) {
        fail("it has the wrong number of operands");
      }
      for (size_t index = 0; index < formal.size(); ++index) {
        parameters.bind(formal[index].name, op.scope().find(op.elements(argument)[index].name));
      }
    };
    bind(function.results, 0);
    bind(function.parameters, callee + 1);
    inline_function(function, parameters);
  }

  const ModuleText& module_;
  Program& program_;
  Builder builder_;
  Storage storage_;
  std::map<const Function*, Body> bodies_;
  std::vector<Call> calls_;
  uint32_t source_ = 0;
  /// `inlined_at` refers to the latest `.loc` with that position.
  std::map<SourcePosition, uint32_t> latest_sources_;
};

}  // namespace

Program decode(const ModuleText& module, const Function& kernel) {
  Program program{.name = demangle(kernel.name)};
  Decoder(module, program).decode_kernel(kernel);
  return program;
}

}  // namespace stoker::emulator::ptx
