#include "launcher/machine_file.h"
#include "test/fuzz/input.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  const fuzz::InputFile file(data, size);
  try {
    const launch::Placement job = launch::read_machine_file(file.path());
    fuzz::require(job.size() > 0 && job.size() <= kMaxRanks, "the job has a possible size");
    for (const std::string& host : job.hosts()) {
      fuzz::require(!host.empty() && host[0] != '-' &&
                        host.find_first_of(" \t\n;$`'\"\\|&<>()*?") == std::string::npos,
                    "a host's name is neither an option nor special to a shell");
    }
  } catch (const Error& error) {
    fuzz::require_one_line(error.what());
  }
  return 0;
}
