// libFuzzer's entry point. The input is one trace file, or several, each starting at its magic.
#include <algorithm>
#include <cstdint>

#include "runtime/base/mapping.h"
#include "runtime/base/text.h"
#include "tools/trace/formats.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  constexpr std::size_t kMostFiles = 8;
  const std::string_view magic(trace::kMagic.data(), trace::kMagic.size());
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  std::vector<FileDescriptor> files;
  std::vector<std::string> paths;
  while (!rest.empty() && files.size() < kMostFiles) {
    const std::size_t length = std::min(rest.find(magic, 1), rest.size());
    const int file = files.emplace_back(create_memory_file("trace", 0)).get();
    checked(::write(file, rest.data(), length), "cannot write a trace");
    paths.push_back(text("/proc/self/fd/{}", file));
    rest.remove_prefix(length);
  }

  trace::Trace loaded = trace::load_trace(paths);
  if (loaded.processes.empty()) return 0;
  for (const auto write :
       {trace::write_text, trace::write_html, trace::write_perfetto, trace::write_sddf}) {
    write(loaded, {.path = "/dev/null"});
  }
  return 0;
}
