// Stands in for libFuzzer: feeds an entry point each file of a folder, whole and cut short.
#include <filesystem>

#include "test/fuzz/input.h"
#include "test/support/files.h"

int main(int argc, char** argv) try {
  constexpr std::size_t kMostCuts = 512;
  gasket::fuzz::require(argc == 2 && !std::filesystem::is_empty(argv[1]), "there are seeds");
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::fprintf(stderr, "%s\n", entry.path().c_str());
    const std::string seed = gasket::test::read_file(entry.path());
    const std::size_t step = 1 + seed.size() / kMostCuts;
    for (std::size_t size = seed.size() % step; size <= seed.size(); size += step) {
      LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(seed.data()), size);
    }
  }
} catch (const std::exception& error) {
  gasket::fuzz::require(false, error.what());
}
