#include "launcher/program_file.h"
#include "test/fuzz/input.h"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gasket;
  constexpr Rank kRanks = 6;
  const fuzz::InputFile file(data, size);
  try {
    const auto commands = launch::read_program_file(file.path(), kRanks);
    for (Rank rank = 0; rank < kRanks; ++rank) {
      fuzz::require(!commands.at(rank).at(0).empty(), "every rank has a program");
    }
  } catch (const Error& error) {
    fuzz::require_one_line(error.what());
  }
  return 0;
}
