// Stands in for libFuzzer: feeds an entry point each file of a folder, cut short at every length.
#include <filesystem>

#include "test/fuzz/input.h"
#include "test/support/files.h"

int main(int argc, char** argv) try {
  gasket::fuzz::require(argc == 2 && !std::filesystem::is_empty(argv[1]), "there are seeds");
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::fprintf(stderr, "%s\n", entry.path().c_str());
    const std::string seed = gasket::test::read_file(entry.path());
    for (std::size_t size = 0; size <= seed.size(); ++size) {
      LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(seed.data()), size);
    }
  }
} catch (const std::exception& error) {
  gasket::fuzz::require(false, error.what());
}
