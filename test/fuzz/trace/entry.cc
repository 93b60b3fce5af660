#include <algorithm>
#include <list>

#include "test/fuzz/input.h"
#include "tools/trace/formats.h"

// The input is one trace file, or several, each starting at its magic.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  constexpr std::size_t kMostFiles = 8;
  const std::string_view magic(trace::kMagic.data(), trace::kMagic.size());
  std::string_view rest = fuzz::text_of(data, size);
  std::list<fuzz::InputFile> files;
  std::vector<std::string> paths;
  while (!rest.empty() && files.size() < kMostFiles) {
    const std::size_t length = std::min(rest.find(magic, 1), rest.size());
    paths.push_back(files.emplace_back(data + size - rest.size(), length).path());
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
