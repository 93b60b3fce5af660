#include "launcher/machine_file.h"
#include "test/fuzz/placement.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  const fuzz::InputFile file(data, size);
  try {
    fuzz::require_startable(launch::read_machine_file(file.path()));
  } catch (const Error& error) {
    fuzz::require_one_line(error.what());
  }
  return 0;
}
