#include "test/support/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "runtime/base/error.h"

namespace gasket::test {

namespace fs = std::filesystem;

std::string runfile(const std::string& path) { return fs::canonical(path); }

std::string installed(const std::string& path) { return runfile("prefix/" + path); }

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw_system_error("cannot read " + path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

ScratchFolder::ScratchFolder() : path_(fs::temp_directory_path() / "gasket-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw_system_error("cannot make " + path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& content) const {
  const fs::path path = fs::path(path_) / name;
  fs::create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << content << std::flush)) {
    throw_system_error("cannot write " + path.string());
  }
  return path;
}

}  // namespace gasket::test
