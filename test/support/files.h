#pragma once

#include <string>

namespace gasket::test {

// The absolute path of a `data` dependency, given as its path in the workspace.
std::string runfile(const std::string& path);

// A path in the installed tree, such as "bin/gaspi_run". The test's `data` must hold it.
std::string installed(const std::string& path);

std::string read_file(const std::string& path);

// A fresh folder, removed on destruction with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

  // Returns the new file's path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  std::string path_;
};

}  // namespace gasket::test
