#include "tools/trace/decoder.h"

#include <sys/stat.h>

namespace gasket::trace {

void throw_damage(const std::string& what) { throw Error(Status::error, what); }

// Without O_NONBLOCK, opening a pipe would wait for its writer.
InputFile::InputFile(const std::string& path)
    : file_(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), "cannot open it")) {
  struct stat status{};
  checked(::fstat(file_.get(), &status), "cannot examine it");
  if (!S_ISREG(status.st_mode)) throw_damage("not a regular file");
  size_ = std::uint64_t(status.st_size);
}

void InputFile::read(std::uint64_t offset, void* bytes, std::size_t size) const {
  const ssize_t got = checked(::pread(file_.get(), bytes, size, off_t(offset)), "cannot read it");
  if (std::size_t(got) < size) throw_damage("it has shrunk while being read");
}

}  // namespace gasket::trace
