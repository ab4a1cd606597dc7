//===- Python.cpp - A typed function for each kernel, and its table -------===//
//
// The launcher itself is python/mcemm/_launcher. It reads the manifest with
// what LaunchModel knows added, and with names that Python can take, in text
// that is both JSON and Python.
//
//===----------------------------------------------------------------------===//

#include "Writers.h"

#include "mcemm/Support/Language.h"

#include <map>
#include <set>

using namespace llvm;
using namespace mcemm;
using namespace mcemm::host;
using namespace mcemm::manifest;

/// Keywords, and the names that the launcher uses and that have no `_` first.
constexpr StringLiteral kReserved = R"(
  False None True and as assert async await break class continue def del elif
  else except finally for from global if import in is lambda nonlocal not or
  pass raise return try while with yield
  Any AttributeError Callable Iterator NamedTuple RuntimeError Sequence Tensor
  TypeError ValueError
  ZeroDivisionError _program all any ast bytes complex dict enumerate float
  functools getattr int isinstance len list map max min mx next operator range repr zlib
  set sorted str struct sum torch tuple type zip)";
constexpr StringLiteral kReservedForNumPy =
    " cl ctypes importlib np os threading warnings";
constexpr StringLiteral kReservedForCuda = R"(
  OSError Path byref c_char_p c_int c_size_t c_uint32 c_uint64 c_void_p
  contextlib ctypes hashlib os re tempfile)";

/// A literal that keeps the lines of `text`.
static std::string quoteLines(StringRef text) {
  std::string quoted = "\"\"\"\\\n";
  for (auto [index, c] : enumerate(text)) {
    if (c == '\\' ||
        (c == '"' && (index + 1 == text.size() || text[index + 1] == '"')))
      quoted += '\\';
    quoted += c;
  }
  return quoted + "\"\"\"";
}

/// The name that NumPy's heirs have for a type.
static std::string getDtype(const ElementInfo &info) {
  if (info.type == ElementType::Bool || info.isComplex())
    return info.name.str();
  return (info.type == ElementType::BF16           ? "bfloat"
          : info.isFloat()                         ? "float"
          : info.kind == ElementInfo::Kind::Signed ? "int"
                                                   : "uint") +
         utostr(8 * info.sizeBytes);
}

/// A key with no value is left out.
static std::string
spellObject(ArrayRef<std::pair<StringRef, std::string>> fields) {
  SmallVector<std::string> parts;
  for (const auto &[key, value] : fields)
    if (!value.empty())
      parts.push_back(quote(key) + ": " + value);
  return "{" + join(parts, ", ") + "}";
}

namespace {
class KernelWriter {
public:
  explicit KernelWriter(const KernelModel &model)
      : model(model), kernel(*model.kernel) {
    spelling.param = [this](StringRef name) { return names.get(name); };
  }

  std::string spellEntry();
  void writeFunction(StringRef name, bool takesOutputs, raw_ostream &os);

private:
  std::string spell(const Expr &expr) { return quote(expr.str(spelling)); }
  std::string spellAll(ArrayRef<Expr> exprs) {
    return "[" + joinMapped(exprs, [&](auto &expr) { return spell(expr); }) +
           "]";
  }
  std::string spellParam(const Param &param);
  std::string spellBuffer(const Buffer &buffer);
  std::string spellRule(const SizeRule &rule);
  std::string spellMap(const TensorMap &map);
  std::string spellDispatch(const Dispatch &dispatch);
  std::string spellCheck(const Check &check) {
    bool isWorded = check.text != check.requirement.str();
    return spellObject({{"comparison", quote(check.requirement.str(spelling))},
                        {"words", isWorded ? quote(check.text) : ""}});
  }
  /// Buffers and parameters are arguments of one function.
  const std::string &getBuffer(StringRef name) {
    std::string &identifier = buffers[name];
    if (identifier.empty())
      identifier = names.claim(name.str());
    return identifier;
  }

  const KernelModel &model;
  const Kernel &kernel;
  Names names{kReserved};
  StringMap<std::string> buffers;
  Spelling spelling;
};
} // namespace

std::string KernelWriter::spellParam(const Param &param) {
  const Param *real = model.roles.getRealPart(param);
  return spellObject({{"name", quote(names.get(param.name))},
                      {"type", quote(getInfo(param.type).name)},
                      {"offset", utostr(param.offsetBytes)},
                      {"role", quote(getName(model.roles.get(param)))},
                      {"value", real          ? quote(names.get(real->name))
                                : param.value ? spell(*param.value)
                                              : ""}});
}

std::string KernelWriter::spellBuffer(const Buffer &buffer) {
  const Buffer *replacer = model.getReplacer(buffer);
  const ElementInfo &info = getInfo(model.getTensorType(buffer));
  return spellObject(
      {{"name", quote(getBuffer(buffer.name))},
       {"dtype", quote(getDtype(info))},
       {"itemsize", utostr(info.sizeBytes)},
       {"access", quote(getName(buffer.access))},
       {"shape", spellAll(buffer.shape)},
       {"strides", spellAll(buffer.strides)},
       {"offset", spell(buffer.offset)},
       {"align", utostr(buffer.getAlignBytes())},
       {"replaced_by", replacer ? quote(getBuffer(replacer->name)) : ""}});
}

std::string KernelWriter::spellRule(const SizeRule &rule) {
  return spellObject({{"param", quote(names.get(rule.param))},
                      {"expr", spell(rule.expr)},
                      {"source", rule.input ? quote(getBuffer(rule.input->name))
                                            : spell(rule.equals)},
                      {"axis", rule.input ? utostr(rule.axis) : ""}});
}

std::string KernelWriter::spellMap(const TensorMap &map) {
  return spellObject({{"buffer", quote(getBuffer(map.buffer))},
                      {"offset", spell(map.offset)},
                      {"shape", spellAll(map.shape)},
                      {"strides", spellAll(map.strides)},
                      {"box", spellAll(map.box)},
                      {"swizzle", utostr(map.swizzleBytes)}});
}

std::string KernelWriter::spellDispatch(const Dispatch &dispatch) {
  std::string maps = joinMapped(
      dispatch.tensorMaps,
      [&](const TensorMap &map) {
        return "\n                    " + spellMap(map);
      },
      ",");
  uint64_t sharedBytes = dispatch.dynamicSharedBytes;
  auto spellBinding = [&](StringRef name) {
    return quote(name == kParamsBinding ? name : getBuffer(name));
  };
  return spellObject(
      {{"function", quote(dispatch.function)},
       {"bindings", "[" + joinMapped(dispatch.bindings, spellBinding) + "]"},
       {"threadgroups", spellAll(dispatch.threadgroups)},
       {"threads", spellNumbers(dispatch.threadsPerThreadgroup)},
       {"shared_bytes", sharedBytes ? utostr(sharedBytes) : ""},
       {"starts_early", dispatch.mayStartEarly ? "1" : ""},
       {"maps", maps.empty() ? "" : "[" + maps + "]"}});
}

std::string KernelWriter::spellEntry() {
  std::string text = "        {\n            \"name\": " + quote(kernel.name);
  auto addList = [&](StringRef key, const auto &items, auto spellItem) {
    auto spellLine = [&](const auto &item) {
      return "\n                " + std::invoke(spellItem, this, item);
    };
    text += ",\n            " + quote(key) + ": [" +
            joinMapped(items, spellLine, ",") +
            (items.empty() ? "]" : "\n            ]");
  };
  addList("buffers", kernel.buffers, &KernelWriter::spellBuffer);
  addList("params", kernel.params, &KernelWriter::spellParam);
  addList("sizes", model.roles.getSizeRules(), &KernelWriter::spellRule);
  addList("dispatches", kernel.dispatches, &KernelWriter::spellDispatch);
  addList("requires", model.checks, &KernelWriter::spellCheck);
  if (const std::optional<Offer> &offer = model.offer; offer && offer->isListed)
    text += ",\n            \"offer\": " +
            spellObject({{"transpose", quote(offer->transpose)},
                         {"epilogue", quote(offer->epilogue)},
                         {"dtype", quote(offer->dtype)},
                         {"sizes", spellAll(offer->sizes)},
                         {"weight", utostr(offer->weight)},
                         {"low", spellNumbers(offer->low)},
                         {"high", spellNumbers(offer->high)}});
  return text + "\n        }";
}

void KernelWriter::writeFunction(StringRef name, bool takesOutputs,
                                 raw_ostream &os) {
  SmallVector<std::string> positional, keywords, passed, results;
  std::string description;
  for (const Buffer &buffer : kernel.buffers) {
    if (buffer.access == Access::Scratch)
      continue;
    Buffer tensor = buffer;
    tensor.type = model.getTensorType(buffer);
    description += "    " + describe(tensor) + "\n";
    const std::string &argument = getBuffer(buffer.name);
    if (buffer.access != Access::Read)
      results.push_back("Tensor");
    if (isInput(buffer))
      positional.push_back(argument + ": Tensor");
    else if (takesOutputs)
      keywords.push_back(argument + ": Tensor | None = None");
    else
      continue;
    passed.push_back(argument);
  }
  for (const Param *param :
       model.roles.getParams({Role::Scalar, Role::FreeSize})) {
    bool isComplex = any_of(kernel.params, [&](const Param &other) {
      return model.roles.getRealPart(other) == param;
    });
    passed.push_back(names.get(param->name));
    keywords.push_back(passed.back() + (isComplex ? ": complex"
                                        : getInfo(param->type).isFloat()
                                            ? ": float"
                                            : ": int"));
  }
  if (!keywords.empty())
    positional.push_back("*");
  append_range(positional, keywords);

  std::string call = formatv(
      "_program.call({0}, {{{1}})", quote(kernel.name),
      joinMapped(passed, [](auto &name) { return quote(name) + ": " + name; }));
  os << "\n\ndef " << name << "(" << join(positional, ", ") << ") -> "
     << (results.size() == 1 ? "Tensor" : "tuple[Tensor, ...]") << ":\n"
     << "    \"\"\"Runs the kernel and returns what it writes.\n\n"
     << description << "    \"\"\"\n    return " << call
     << (results.size() == 1 ? "[0]\n" : "\n");
}

/// `rest` is the keys that hold the kernels' code.
static std::string spellManifest(ArrayRef<std::string> entries,
                                 StringRef rest) {
  return "{\n    \"kernels\": [\n" + join(entries, ",\n") + "\n    ],\n" +
         rest.str() + "\n}";
}

static std::string spellText(const Request &request, Quoter quoter) {
  return "    \"target\": " + quote(request.manifest.target) +
         ",\n    \"text\": " + quoter(getSourceText(request));
}

std::string host::writePythonManifest(const LaunchModel &file,
                                      const Request &request) {
  auto quoteJSON = [](StringRef text) {
    return formatv("{0}", json::Value(text)).str();
  };
  // The package shows its users the plain manifest too.
  std::string code = spellText(request, quoteJSON) + ",\n    \"plain\": ";
  raw_string_ostream os(code);
  manifest::write(request.manifest, os);
  if (getLanguage(request.manifest.target) == Language::Metal)
    code += ",\n" + spellMLXPieces(request.source, quoteJSON);
  auto spellEntry = [](const KernelModel &model) {
    return KernelWriter(model).spellEntry();
  };
  return spellManifest(map_to_vector(file.kernels, spellEntry), code);
}

/// The files of python/mcemm/_launcher as one. The last one's docstring comes
/// first, then the imports of all, less those of each other.
static std::string joinModules(ArrayRef<StringRef> files) {
  std::set<std::string> modules;
  std::map<std::string, std::set<std::string>> members;
  std::string docstring, bodies;
  for (StringRef file : files) {
    std::string text = fillTemplate(file);
    auto [first, rest] = StringRef(text).split('\n');
    docstring = first;
    for (;; rest = rest.split('\n').second) {
      StringRef line = rest.split('\n').first;
      if (line.starts_with("import ")) {
        modules.insert(line.str());
      } else if (line.starts_with("from ") && !line.starts_with("from .")) {
        auto [from, imported] = line.split(" import ");
        for (StringRef name : split(imported, ", "))
          members[from.str()].insert(name.str());
      } else if (!line.empty() && !line.starts_with("from .")) {
        break;
      }
    }
    bodies += "\n\n" + rest.str();
  }
  members.erase("from __future__");
  std::string text = docstring + "\n\nfrom __future__ import annotations\n\n" +
                     join(modules, "\n") + "\n";
  for (const auto &[from, imported] : members)
    text += from + " import " + join(imported, ", ") + "\n";
  return text + bodies;
}

std::string host::writePython(Host host, const LaunchModel &file,
                              const Request &request) {
  bool isMLX = host == Host::MLX, isTorch = host == Host::Torch;
  SmallVector<StringRef> files = {"manifest.py", "plan.py", "program.py"};
  if (file.hasOffers())
    files.push_back("find.py");
  if (!isMLX)
    files.push_back("overlap.py");
  files.push_back(isMLX ? "mlx.py" : isTorch ? "torch.py" : "opencl.py");
  bool isCuda = getLanguage(request.manifest.target) == Language::CUDA;
  if (isCuda)
    append_values(files, "cuda.py", "torch_cuda.py");

  SmallVector<std::string> entries;
  std::string functions = file.hasOffers() ? fillTemplate("Find.py.in") : "";
  raw_string_ostream os(functions);
  Names names(kReserved.str() + (file.hasOffers() ? " find matmul" : "") +
              (host == Host::NumPy ? kReservedForNumPy.str() : "") +
              (isCuda ? kReservedForCuda.str() : ""));
  for (const KernelModel &model : file.kernels) {
    KernelWriter writer(model);
    entries.push_back(writer.spellEntry());
    // The launcher's own names start with `_`.
    StringRef name = model.kernel->name;
    writer.writeFunction(
        names.claim((name.starts_with("_") ? "kernel" : "") + name.str()),
        /*takesOutputs=*/!isMLX, os);
  }
  std::string code = isMLX ? spellMLXPieces(request.source, quoteLines)
                           : spellText(request, quoteLines);
  return formatv("# {0}\n{1}\n\n_program = _{2}Program({3})\n{4}",
                 getBanner(request), joinModules(files),
                 isMLX     ? "MLX"
                 : isCuda  ? "TorchCuda"
                 : isTorch ? "Torch"
                           : "OpenCL",
                 spellManifest(entries, code), functions);
}
