#include "emulator/ptx/syntax/parser.h"

#include <algorithm>
#include <utility>

#include "emulator/ptx/syntax/literals.h"

namespace stoker::emulator::ptx {
namespace {

Argument parse_argument(Lexer& lexer);

/// Takes arguments, the commas between them, and `closer`.
std::vector<Argument> parse_arguments(Lexer& lexer, std::string_view closer) {
  std::vector<Argument> arguments;
  while (!lexer.accept(closer)) {
    if (!arguments.empty()) {
      lexer.expect(",");
    }
    arguments.push_back(parse_argument(lexer));
  }
  return arguments;
}

Argument parse_scalar(Lexer& lexer) {
  Argument scalar{.is_negated = lexer.accept("!")};
  if (is_at_literal(lexer)) {
    scalar.literal = parse_literal(lexer);
    return scalar;
  }
  scalar.name = lexer.next();
  // Global and constant variables have the same address in the generic space.
  if (scalar.name == "generic" && lexer.accept("(")) {
    scalar.name = lexer.next();
    lexer.expect(")");
  }
  if (lexer.accept("+") || lexer.peek() == "-") {
    scalar.literal = parse_literal(lexer);
  }
  return scalar;
}

Argument parse_argument(Lexer& lexer) {
  if (lexer.peek() == "{" || lexer.peek() == "(") {
    const std::string_view closer = lexer.next() == "{" ? "}" : ")";
    return {.kind = Argument::Kind::List, .elements = parse_arguments(lexer, closer)};
  }
  const bool is_address = lexer.accept("[");
  Argument scalar = parse_scalar(lexer);
  if (is_address) {
    scalar.kind = Argument::Kind::Address;
    lexer.expect("]");
  } else if (lexer.accept("|")) {
    return {.kind = Argument::Kind::Pair, .elements = {scalar, parse_scalar(lexer)}};
  }
  return scalar;
}

bool is_at_declaration(const Lexer& lexer) {
  return lexer.peek().starts_with('.') && parse_space(lexer.peek().substr(1));
}

/// Takes what precedes the names of a declaration.
Declaration parse_attributes(Lexer& lexer) {
  if (!is_at_declaration(lexer)) {
    lexer.reject("a declaration");
  }
  Declaration declaration{.space = *parse_space(lexer.next().substr(1))};
  if (lexer.accept(".align")) {
    declaration.alignment = parse_integer(lexer);
  }
  const auto type = lexer.peek().empty() ? std::nullopt : parse_type(lexer.peek().substr(1));
  if (!type) {
    lexer.reject("a type");
  }
  lexer.next();
  declaration.type = *type;
  declaration.size = type->size;
  declaration.alignment = std::max(declaration.alignment, declaration.size);
  // What a pointer points to is only a hint.
  while (lexer.peek().starts_with('.') || is_at_literal(lexer)) {
    lexer.next();
  }
  return declaration;
}

/// Takes one name of a declaration, with its extents and initializer.
Declaration parse_declarator(Lexer& lexer, Declaration declaration) {
  declaration.name = lexer.next();
  if (lexer.accept("<")) {
    declaration.numbered_names = parse_integer(lexer);
    lexer.expect(">");
  }
  while (lexer.accept("[")) {
    declaration.size *= lexer.peek() == "]" ? 0 : parse_integer(lexer);
    lexer.expect("]");
  }
  if (lexer.accept("=")) {
    declaration.initializer =
        lexer.accept("{") ? parse_arguments(lexer, "}") : std::vector{parse_scalar(lexer)};
    declaration.size =
        std::max(declaration.size, declaration.initializer.size() * declaration.type.size);
  }
  return declaration;
}

std::vector<Declaration> parse_declarations(Lexer& lexer) {
  const Declaration attributes = parse_attributes(lexer);
  std::vector<Declaration> declarations;
  do {
    declarations.push_back(parse_declarator(lexer, attributes));
  } while (lexer.accept(","));
  lexer.expect(";");
  return declarations;
}

std::vector<Declaration> parse_parameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (lexer.accept("(") && !lexer.accept(")")) {
    do {
      parameters.push_back(parse_declarator(lexer, parse_attributes(lexer)));
    } while (lexer.accept(","));
    lexer.expect(")");
  }
  return parameters;
}

Function parse_function(Lexer& lexer) {
  Function function{.is_kernel = lexer.next() == ".entry"};
  function.results = parse_parameters(lexer);
  function.name = lexer.next();
  function.parameters = parse_parameters(lexer);
  while (lexer.peek() != "{") {
    if (lexer.accept(";")) {
      return function;
    }
    if (lexer.accept(".maxntid")) {
      function.max_threads = parse_integer(lexer);
      while (lexer.accept(",")) {
        function.max_threads *= parse_integer(lexer);
      }
    } else if (lexer.accept(".minnctapersm") || lexer.accept(".maxnreg")) {
      parse_integer(lexer);
    } else if (!lexer.accept(".noreturn")) {
      lexer.reject("a function's body");
    }
  }
  function.body = lexer;
  lexer.skip_braces();
  return function;
}

SourcePosition parse_position(Lexer& lexer) {
  return {parse_integer(lexer), parse_integer(lexer), parse_integer(lexer)};
}

Location parse_location(Lexer& lexer) {
  Location location{parse_position(lexer)};
  if (lexer.accept(",")) {
    lexer.skip_past("inlined_at");
    location.inlined_at = parse_position(lexer);
  }
  return location;
}

Label parse_label(Lexer& lexer, std::string_view name) {
  Label label{name};
  if (lexer.accept(".branchtargets")) {
    for (const Argument& target : parse_arguments(lexer, ";")) {
      label.targets.push_back(target.name);
    }
  }
  return label;
}

Statement parse_label_or_instruction(Lexer& lexer) {
  InstructionText instruction{.line = lexer.line()};
  if (lexer.accept("@")) {
    instruction.guard = parse_scalar(lexer);
  }
  if (lexer.peek().starts_with('.')) {
    lexer.reject("an instruction");
  }
  instruction.opcode = lexer.next();
  if (lexer.accept(":")) {
    return {parse_label(lexer, instruction.opcode)};
  }
  instruction.arguments = parse_arguments(lexer, ";");
  return {std::move(instruction)};
}

Body parse_braces(Lexer& lexer) {
  Body body;
  lexer.expect("{");
  while (!lexer.accept("}")) {
    if (lexer.peek() == "{") {
      body.statements.push_back({parse_braces(lexer)});
    } else if (lexer.accept(".loc")) {
      body.statements.push_back({parse_location(lexer)});
    } else if (lexer.accept(".pragma")) {
      lexer.skip_past(";");
    } else if (is_at_declaration(lexer)) {
      for (Declaration& declaration : parse_declarations(lexer)) {
        body.statements.push_back({std::move(declaration)});
      }
    } else if (!lexer.accept(";")) {
      body.statements.push_back(parse_label_or_instruction(lexer));
    }
  }
  return body;
}

/// Takes a directive that means nothing to the interpreter.
void skip_directive(Lexer& lexer) {
  if (lexer.accept(".version") || lexer.accept(".target") || lexer.accept(".address_size")) {
    do {
      lexer.next();
    } while (lexer.accept(","));
  } else if (lexer.accept(".section")) {
    lexer.next();
    lexer.skip_braces();
  } else if (lexer.accept(".pragma")) {
    lexer.skip_past(";");
  } else if (!lexer.accept(".visible") && !lexer.accept(".extern") && !lexer.accept(".weak")) {
    lexer.reject("a directive");
  }
}

}  // namespace

ModuleText parse_module(std::string_view text) {
  ModuleText module;
  Lexer lexer(text);
  while (!lexer.peek().empty()) {
    if (lexer.peek() == ".entry" || lexer.peek() == ".func") {
      Function function = parse_function(lexer);
      if (Function& known = module.functions[function.name]; !known.body) {
        known = std::move(function);
      }
    } else if (is_at_declaration(lexer)) {
      for (const Declaration& variable : parse_declarations(lexer)) {
        module.variables[variable.name] = variable;
      }
    } else if (lexer.accept(".file")) {
      const uint64_t number = parse_integer(lexer);
      const std::string_view quoted = lexer.next();
      module.files[number] = quoted.substr(1, quoted.size() - 2);
    } else {
      skip_directive(lexer);
    }
  }
  return module;
}

Body parse_body(const Function& function) {
  Lexer lexer = *function.body;
  return parse_braces(lexer);
}

}  // namespace stoker::emulator::ptx
